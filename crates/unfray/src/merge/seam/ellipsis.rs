//! Tells an ellipsis that marks the seam from one that the author meant.

use super::{Cut, json, repeat, resume, rows};
use crate::merge::outline::{Body, Item};
use crate::merge::{Rule, words};

const DOTS: [&str; 7] = [". . .", "[...]", "[…]", "(...)", "...", "……", "…"];

fn strip_start(text: &str) -> Option<&str> {
    let rest = DOTS.into_iter().find_map(|dots| text.strip_prefix(dots))?;
    (!rest.starts_with(['.', '…'])).then_some(rest)
}

/// `text` without the ellipsis that it ends with.
pub fn strip_end(text: &str) -> Option<&str> {
    DOTS.into_iter().find_map(|dots| text.strip_suffix(dots))
}

/// Where the ellipsis starts with which the text marks its cut.
pub fn trailing(cut: &Cut, next: &str) -> Option<usize> {
    let start = strip_end(cut.content())?.len();
    let is_paired = cut.mid_line() && strip_start(next.trim_start_matches(' ')).is_some();
    let is_alone = cut.text[cut.line_start()..start].trim_ascii().is_empty();
    // As a line of the text it would have its line break, and as a gap it would skip some items.
    let runs_on = cut.mid_line() && !words::first_line(next).trim().is_empty();
    let is_between_items = cut.outline.body_format().is_some() && runs_on
        || cut.lines_above().next().is_some_and(|above| words::counts_on(above, next));
    let in_json = matches!(&cut.outline.body, Body::Json(scan) if !scan.in_string())
        && next.trim_ascii_start().starts_with(['{', '[', '"']);
    let is_marker = is_paired || in_json || (is_alone && is_between_items);
    is_marker.then_some(if is_alone { cut.line_start() } else { start })
}

/// What follows the ellipsis with which `next` marks the seam.
pub fn leading<'n>(cut: &Cut, next: &'n str) -> Option<(Rule, &'n str)> {
    let mut rest = strip_start(next.trim_ascii_start())?;
    let is_alone = words::first_line(rest).trim().is_empty();
    if is_alone {
        rest = words::skip_blank_lines(rest);
    } else if !rest.starts_with("  ") && (!cut.gap().is_empty() || cut.in_code_or_data()) {
        let is_needed = cut.gap().is_empty() && cut.outline.in_quotes();
        rest = rest.strip_prefix(' ').filter(|_| !is_needed).unwrap_or(rest);
    }
    let attached = cut.gap().is_empty() && words::leading_space(next).is_empty();
    if rest.is_empty() || (attached && cut.text.ends_with('.') && !cut.primed) {
        return None;
    }
    let is_marker = match &cut.outline.body {
        Body::Json(scan) if !scan.in_string() => {
            let is_closer = rest.trim_ascii_start().starts_with([']', '}', ',']);
            let goes_on = || {
                json::flaws(scan, "", rest) == 0
                    || repeat::is_found(cut, rest)
                    || resume(&cut.primed(), rest).is_some_and(|splice| !splice.is_undecided())
            };
            !is_closer && !scan.frames.is_empty() && !scan.in_comment() && goes_on()
        }
        _ if is_alone && cut.breaks_before(next) == 0 => cut.primed,
        Body::Yaml(_) if is_alone => {
            (rest.starts_with(' ') && cut.gap().ends_with('\n') && next.starts_with('.'))
                || cut.primed
        }
        _ if is_alone => {
            cut.primed || words::counts_on(cut.line(), rest) || repeat::is_found(cut, rest)
        }
        Body::Rows(table) if !cut.mid_line() => {
            rows::starts_row(cut, table, rest) && !rest.starts_with([',', ';', '\t'])
        }
        Body::Yaml(_) if !cut.mid_line() => true,
        // In code, three dots spread a value or stand for a body.
        Body::Lines if cut.outline.in_code() => repeat::is_found(cut, rest),
        _ => {
            cut.primed
                || repeat::is_found(&cut.primed(), rest)
                || marks_seam_in_prose(cut, next, rest)
        }
    };
    is_marker.then_some((Rule::Ellipsis, rest))
}

fn marks_seam_in_prose(cut: &Cut, next: &str, rest: &str) -> bool {
    let last = cut.line();
    let breaks = words::breaks(cut.gap()) + words::breaks(words::leading_space(next));
    let is_word = rest.trim_start().starts_with(char::is_alphanumeric);
    if breaks > 0 || words::ends_sentence(last) {
        let mid_sentence = breaks == 1 && last.ends_with(char::is_alphanumeric) && is_word;
        let is_next_sentence = breaks == 0
            && !cut.gap().is_empty()
            && words::starts_sentence(rest)
            && !next.contains("... ");
        return mid_sentence || is_next_sentence || Item::parse(words::first_line(rest)).is_some();
    }
    // "He paused... then spoke" is how authors write it.
    let is_pause = cut.gap().is_empty() && (rest.starts_with(' ') || next.starts_with("……"));
    if is_pause {
        let word = words::last(last);
        return words::is_connective(word)
            || ["a", "at", "by", "for", "in", "to", "or", "because"].contains(&word);
    }
    // After a comma, an ellipsis on its own stands for more items.
    let is_in_clause = last.ends_with([',', '，', '、']) && !next.contains("... ");
    is_word && (last.ends_with(char::is_alphabetic) || is_in_clause)
}
