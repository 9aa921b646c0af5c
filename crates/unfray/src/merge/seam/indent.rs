//! A seam inside a line's indentation. The chunk brings either the rest of it or all of it again,
//! and in Python or YAML the wrong reading changes the meaning.

use super::{Cut, Splice};
use crate::merge::outline::{Body, Entry};
use crate::merge::{Rule, words};

/// `splice`, or the other reading of the indentation if only that one fits the lines around it.
pub fn review<'n>(cut: &Cut, splice: Splice<'n>) -> Splice<'n> {
    let (pending, next) = (words::last_line(cut.gap()), splice.rest);
    let line = words::first_line(next);
    let is_laid_out = match cut.outline.body {
        Body::Lines => cut.outline.in_code(),
        Body::Yaml(_) => true,
        _ => false,
    };
    let is_in_margin = !cut.mid_line() && !cut.loose && !pending.is_empty();
    // Closers, operators and the marks of a comment line up in their own ways.
    let is_statement = line.trim_start_matches(' ').starts_with(char::is_alphanumeric)
        || line.trim_start_matches(' ').starts_with("- ");
    if !(is_laid_out && is_in_margin && is_statement && splice.rule.is_none()) {
        return splice;
    }
    let (alone, added) = (words::indent(line), pending.len() + words::indent(line));
    let step = step(cut, next);
    let fits = |indent: usize| indent.is_multiple_of(step) && !is_too_deep(cut, line, indent);
    // After a comma or an open bracket, a line may be lined up under an argument.
    let may_align = cut.line().ends_with([',', '\\'])
        || cut.line().matches(['(', '[']).count() > cut.line().matches([')', ']']).count();
    if cut.primed && fits(added) && (alone == 0 || !fits(alone)) {
        cut.plain(next)
    } else if !cut.primed && alone >= pending.len() && fits(alone) && !fits(added) && !may_align {
        Splice::new(cut.text.len() - pending.len(), next, Rule::Restart)
    } else {
        splice
    }
}

/// The width that all indentation around the seam is a multiple of.
fn step(cut: &Cut, next: &str) -> usize {
    let below = words::head(next, words::LINE).lines().skip(1);
    let lines = cut.lines_above().take(32).chain([cut.line()]).chain(below.take(32));
    let widths: Vec<_> = lines.filter(|line| !line.trim().is_empty()).map(words::indent).collect();
    let divides = |step: &usize| widths.iter().all(|width| width.is_multiple_of(*step));
    let is_used = |step: &usize| widths.contains(step);
    [4, 2].into_iter().filter(is_used).find(divides).unwrap_or(1)
}

/// Whether, at `indent`, the YAML entry on `line` would lie inside one that has its value already.
fn is_too_deep(cut: &Cut, line: &str, indent: usize) -> bool {
    let Body::Yaml(parents) = &cut.outline.body else { return false };
    let is_entry = parents.last().is_some_and(|&(_, start)| start == cut.line_start());
    let has_value = |old: &Entry| {
        old.value.starts_with(|c: char| c.is_alphanumeric() || c == '"') && !old.is_cut()
    };
    let old = Entry::parse(cut.line()).filter(|old| is_entry && has_value(old));
    old.zip(Entry::parse(line)).is_some_and(|(old, _)| {
        let key = cut.line().len() - cut.line().trim_start_matches([' ', '-']).len();
        indent > if old.key.is_some() { key } else { old.indent }
    })
}
