//! Seams in and around fenced blocks.

use std::ops::Range;

use super::{Cut, Splice, chatter, json, prose, repeat, rows};
use crate::locate::fence::{self, Fence};
use crate::merge::outline::{Block, Body, Entry, Item, Outlines, format_of, heading_level};
use crate::merge::{Format, words};

/// Names that models use for one language.
const SYNONYMS: [&[&str]; 8] = [
    &["js", "javascript", "jsx", "mjs"],
    &["ts", "typescript", "tsx"],
    &["py", "python", "python3"],
    &["sh", "bash", "shell", "zsh"],
    &["rs", "rust"],
    &["rb", "ruby"],
    &["cpp", "c++"],
    &["cs", "csharp", "c#"],
];

/// The fence that `next` starts with, its language, and the lines after it.
fn opening(next: &str) -> Option<(Fence, &str, &str)> {
    let next = words::skip_blank_lines(next);
    let (fence, info) = Fence::parse(words::first_line(next))?;
    // In a JSON string, a fence is followed by an escape and not by a line break.
    let is_line = !info.contains(['`', '\\']) && next.contains('\n');
    is_line.then(|| (fence, fence::language(info), words::after_line(next)))
}

fn language_of<'a>(cut: &Cut<'a>, block: Block) -> &'a str {
    Fence::parse(words::first_line(&cut.text[block.start..]))
        .map_or("", |(_, info)| fence::language(info))
}

fn same_language(a: &str, b: &str) -> bool {
    let (a, b) = (a.to_ascii_lowercase(), b.to_ascii_lowercase());
    let format = format_of(&a);
    a == b
        || (format != Format::Text && format == format_of(&b))
        || SYNONYMS.iter().any(|names| names.contains(&&*a) && names.contains(&&*b))
}

/// The fence with which `next` opens the open block again, or wraps bare data, and what it holds.
pub fn reopened<'n>(cut: &Cut, next: &'n str) -> Option<(Fence, &'n str)> {
    let (fence, language, rest) = opening(next)?;
    if cut.gap().is_empty() && cut.line().ends_with(char::from(fence.marker)) && !cut.primed {
        return None;
    }
    let is_reopened = match cut.outline.block {
        Some(block) if fence.width < block.fence.width && block.format == Format::Markdown => false,
        Some(block) if fence.indent > block.fence.indent && !cut.primed => false,
        Some(block) if language.is_empty() => {
            block.fence.admits(fence) && carries_on(cut, block, rest)
        }
        Some(block) => match language_of(cut, block) {
            _ if block.nests || !block.fence.admits(fence) => {
                cut.primed && same_language(language_of(cut, block), language)
            }
            "" => {
                cut.primed
                    || cut.outline.body_format().is_none_or(|body| body == format_of(language))
            }
            open => same_language(open, language),
        },
        None => wraps_bare_text(cut, next, fence, language, rest),
    };
    is_reopened.then_some((fence, rest))
}

/// Whether `rest`, which follows a bare fence, is more of the open block and not what comes after it.
fn carries_on(cut: &Cut, block: Block, rest: &str) -> bool {
    let line = words::first_line(rest);
    if line.trim().is_empty() || Fence::parse(line).is_some() {
        return false;
    }
    let is_prose = words::is_sentence(line)
        || heading_level(line).is_some()
        || Item::parse(line).is_some()
        || line.starts_with("**");
    let next_fence = words::head(rest, 1 << 16).lines().find_map(Fence::parse);
    let closes =
        next_fence.is_some_and(|(fence, info)| info.is_empty() && block.fence.admits(fence));
    cut.primed
        || repeat::find(cut, rest).is_some_and(|splice| !splice.doubtful)
        || match &cut.outline.body {
            Body::Json(scan) => !scan.frames.is_empty() && !is_prose,
            Body::Rows(table) => {
                !is_prose && (cut.mid_line() || rows::starts_row(cut, table, rest))
            }
            Body::Yaml(_) => {
                closes
                    && !words::is_sentence(line)
                    && (line.starts_with(' ') || Entry::parse(line).is_some())
            }
            Body::Lines => {
                !is_prose
                    && !block.nests
                    && (closes || cut.mid_line())
                    && !line.ends_with(':') | line.starts_with([' ', '\t']) | line.contains('(')
            }
        }
}

/// Whether a fence holds more of a text that had none.
fn wraps_bare_text(cut: &Cut, next: &str, fence: Fence, language: &str, rest: &str) -> bool {
    let format = format_of(language);
    let breaks = words::breaks(cut.gap()) + words::breaks(words::leading_space(next));
    let is_table = matches!(&cut.outline.body, Body::Rows(table) if !table.is_csv());
    let is_own =
        cut.outline.body_format().is_some_and(|body| format == body || format == Format::Auto);
    let asked_for = cut.outline.body_format() == Some(cut.outline.format);
    match &cut.outline.body {
        Body::Json(scan) => {
            is_own
                && (!scan.frames.is_empty()
                    && (!scan.in_string()
                        || !language.is_empty()
                        || json::flaws(scan, "", words::first_line(rest)) == 0)
                    || asked_for)
        }
        Body::Yaml(_) if fence.indent > 0 => false,
        _ if is_own => asked_for || cut.primed || (breaks < 2 && format != Format::Auto),
        _ if format != Format::Markdown => false,
        Body::Rows(table) if is_table => {
            breaks < 2 && rows::starts_row(cut, table, rest) || cut.primed
        }
        _ => cut.primed || (breaks == 0 && cut.line().ends_with(char::is_alphanumeric)),
    }
}

/// Where the closing fence starts, if the model closed its block at the cut and `next` opens it again.
pub fn closed_early(cut: &Cut, next: &str, outlines: &mut Outlines) -> Option<usize> {
    let (block, start) = cut.outline.closed.filter(|_| cut.outline.block.is_none())?;
    let is_data = cut.outline.format.is_data();
    let is_last = start == cut.line_start();
    if !(is_last || is_data && cut.end - start < words::LINE) {
        return None;
    }
    let inside = cut.back_to(start, outlines);
    let mut next = next;
    for _ in 0..3 {
        next = chatter::lead(&inside, next).map_or(next, |(_, rest)| rest);
    }
    let (_, language, _) = opening(next)?;
    let is_unfinished = match &inside.outline.body {
        Body::Json(scan) => !scan.frames.is_empty(),
        _ => chatter::trailer_at(&inside, next).is_some(),
    };
    let is_same = same_language(language_of(cut, block), language)
        || (is_data && format_of(language) == cut.outline.format);
    // A second block that comes with its own introduction is another piece of data.
    let is_more = is_last && inside.outline.body_format() == Some(cut.outline.format);
    (is_same && (is_unfinished || is_more)).then_some(start)
}

/// The line of `text` that closes `fence`.
pub fn closing_line(fence: Fence, text: &str) -> Option<Range<usize>> {
    let (mut at, mut nested) = (0, false);
    for line in text.split_inclusive('\n') {
        match Fence::parse(line)
            .filter(|(other, _)| fence.admits(*other) && other.indent <= fence.indent)
        {
            Some((_, "")) if !nested => return Some(at..at + line.len()),
            Some((_, info)) => nested = !info.is_empty(),
            None => {}
        }
        at += line.len();
    }
    None
}

/// Puts back the line break before a closing fence.
pub fn lost_break_before_fence<'n>(cut: &Cut, next: &'n str) -> Option<Splice<'n>> {
    let block = cut.outline.block.filter(|block| block.start != cut.line_start())?;
    let is_lost =
        cut.mid_line() && !cut.text.ends_with(['`', '~', '\r']) && !cut.outline.in_quotes();
    (is_lost && block.fence.is_closed_by(words::first_line(next)) && !cut.line().contains("```"))
        .then(|| cut.new_line(1, next))
}

/// A line of code that is started again in other words, or that lost its line break.
pub fn resume<'n>(cut: &Cut, next: &'n str) -> Option<Splice<'n>> {
    let (old, new) = (cut.line(), words::first_line(next));
    if !cut.may_be_cut() || new.trim().is_empty() || Fence::parse(old).is_some() {
        return None;
    }
    let same = words::shared(old.trim_start(), new.trim_start());
    let indented = words::indent(old) > 0 && words::indent(old) == words::indent(new);
    let is_whole = old.ends_with([';', '{', '}', ':'])
        || (old.ends_with(')') && old.matches('(').count() == old.matches(')').count());
    let least = if cut.primed || indented { 2 } else { 4 };
    if !is_whole
        && cut.mid_line()
        && prose::whole_words(same) >= least
        && (indented || cut.primed || cut.gap().is_empty())
        && same.len() >= 4 * least
    {
        return Some(cut.restart(cut.line_start(), next));
    }
    let starts_line = words::indent(new) >= 2
        || new.starts_with('\t')
        || (is_whole && new.starts_with(|c: char| c.is_alphabetic() || c == '}'));
    (cut.primed && cut.mid_line() && starts_line).then(|| cut.new_line(1, next))
}
