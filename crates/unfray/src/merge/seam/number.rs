//! A seam inside a number in data. Any digits join into a valid number, so no fault shows a wrong join.

use super::{Cut, Splice, is_framed};
use crate::merge::outline::Body;
use crate::merge::{Rule, words};

/// Whether `c` may be part of a number.
pub fn in_number(c: char) -> bool {
    c.is_ascii_digit() || matches!(c, '.' | '-')
}

/// `splice`, or another if it runs two numbers together although something stood between them.
pub fn review<'n>(cut: &Cut, splice: Splice<'n>, peeled: &[Rule]) -> Splice<'n> {
    let is_data = match &cut.outline.body {
        Body::Json(json) => !json.in_string(),
        Body::Rows(_) | Body::Yaml(_) => true,
        Body::Lines => false,
    };
    // The line break before a trailer or a closing fence may be all that parts them.
    let is_adjacent = splice.keep == cut.end || (cut.loose && splice.doubtful);
    let runs_on = is_adjacent && splice.glue.is_empty() && splice.rule.is_none();
    let new = splice.rest;
    let is_number = new.strip_prefix('-').unwrap_or(new).starts_with(|c: char| c.is_ascii_digit());
    if !(is_data && is_framed(peeled) && runs_on && is_number) {
        return splice;
    }
    let line = cut.line();
    let (before, old) = line.split_at(line.trim_end_matches(in_number).len());
    // One digit comes twice by chance.
    let is_telling = (old.len() > 1 || old == "-") && !before.ends_with(words::in_word);
    if is_telling && new.starts_with(old) {
        return Splice::new(cut.end - old.len(), new, Rule::Restart);
    }
    splice.doubtful_if(old.ends_with(|c: char| c.is_ascii_digit()))
}
