//! Seams in and around fenced blocks.

use std::ops::Range;

use super::{Cut, Splice, chatter, json, prose, repeat, rows, trailer};
use crate::merge::outline::{Block, Body, Entry, Item, Outlines, format_of, heading_level};
use crate::merge::{Format, words};
use crate::text::fence::{self, Fence};

/// Names that models use for one language.
const SYNONYMS: [&[&str]; 9] = [
    &["js", "javascript", "jsx", "mjs"],
    &["ts", "typescript", "tsx"],
    &["py", "python", "python3"],
    &["sh", "bash", "shell", "zsh"],
    &["rs", "rust"],
    &["rb", "ruby"],
    &["go", "golang"],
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
    let line = words::first_line(&cut.text[block.start..]);
    Fence::parse(line).map_or("", |(_, info)| fence::language(info))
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
    if (cut.text.ends_with(char::from(fence.marker)) || awaits_comment(cut, next)) && !cut.primed {
        return None;
    }
    let Some(block) = cut.outline.block else {
        return wraps_bare_text(cut, next, fence, format_of(language), rest)
            .then_some((fence, rest));
    };
    let open = language_of(cut, block);
    let is_content = block.nests || !block.fence.admits(fence) || fence.indent > block.fence.indent;
    let is_code = block.format != Format::Markdown;
    let is_reopened = if is_content {
        // A fence of another mark or width is content if the block's own closes after it.
        let takes_over = is_code
            && !block.nests
            && !language.is_empty()
            && fence.indent <= block.fence.indent
            && closing_line(block.fence, rest).is_none();
        (cut.primed || takes_over) && same_language(open, language)
    } else if language.is_empty() {
        cut.primed
            || (!next.starts_with(['\n', '\r'])
                && (cut.opens_block() || carries_on(cut, block, rest)))
    } else if open.is_empty() {
        cut.primed || cut.outline.body_format().is_none_or(|body| body == format_of(language))
    } else {
        // The model may name the language of the part that it is in. No new block starts indented.
        let is_within = words::indent(rest) > fence.indent && cut.outline.body_format().is_none();
        same_language(open, language) || (is_code && is_within)
    };
    (is_reopened && !rest.trim_ascii_start().is_empty()).then_some((fence, rest))
}

/// Whether `next` is the text of a comment that has only its mark so far.
fn awaits_comment(cut: &Cut, next: &str) -> bool {
    cut.outline.in_code()
        && cut.breaks_before(next) == 0
        && cut.line().trim_matches([' ', '/', '!', '#', '*', '>']).is_empty()
}

/// Whether `rest`, which follows a bare fence, is more of the open block and not what comes after it.
fn carries_on(cut: &Cut, block: Block, rest: &str) -> bool {
    let line = words::first_line(rest);
    if !line.contains(|c: char| c.is_alphanumeric() || "{}[]()".contains(c))
        || Fence::parse(line).is_some()
    {
        return false;
    }
    let is_sentence = words::is_sentence(line.trim_start());
    // With a line straight under it, a heading is a comment.
    let is_heading = heading_level(line).is_some() && rest.lines().nth(1).is_none_or(str::is_empty);
    let is_markdown = is_heading || Item::parse(line).is_some() || line.starts_with("**");
    let is_prose = is_sentence || is_markdown;
    let next_fence = words::head(rest, 16 * words::LINE).lines().find_map(Fence::parse);
    let closes =
        next_fence.is_some_and(|(fence, info)| info.is_empty() && block.fence.admits(fence));
    repeat::is_found(cut, rest)
        || match &cut.outline.body {
            Body::Json(scan) => !scan.frames.is_empty() && !is_prose,
            Body::Rows(table) => {
                !is_prose && (cut.mid_line() || rows::starts_row(cut, table, rest))
            }
            Body::Yaml(_) => {
                closes && !is_sentence && (line.starts_with(' ') || Entry::parse(line).is_some())
            }
            Body::Lines => {
                // "or" and "then run:" also stand between two blocks.
                let is_link =
                    line.ends_with(':') && !line.contains('(') && words::indent(line) == 0
                        || matches!(line, "or" | "and" | "then");
                !is_prose && !is_link && (closes || cut.mid_line())
            }
        }
}

/// Whether a fence for `format` holds more of a text that had none.
fn wraps_bare_text(cut: &Cut, next: &str, fence: Fence, format: Format, rest: &str) -> bool {
    let breaks = cut.breaks_before(next);
    let body = cut.outline.body_format();
    let is_own = body.is_some_and(|body| format == body || format == Format::Auto);
    let asked_for = body == Some(cut.outline.format);
    match &cut.outline.body {
        Body::Json(scan) if scan.in_string() => {
            is_own
                && (format != Format::Auto || json::flaws(scan, "", words::first_line(rest)) == 0)
        }
        Body::Json(scan) => is_own && (asked_for || !scan.frames.is_empty()),
        Body::Yaml(_) if fence.indent > 0 => false,
        _ if is_own => asked_for || cut.primed || (breaks < 2 && format != Format::Auto),
        _ if format != Format::Markdown => false,
        Body::Rows(table) => cut.primed || (breaks < 2 && rows::starts_row(cut, table, rest)),
        _ => cut.primed || (breaks == 0 && cut.line().ends_with(char::is_alphanumeric)),
    }
}

/// Where the closing fence starts, if the model closed its block at the cut and `next` opens it again.
pub fn closed_early(cut: &Cut, next: &str, outlines: &mut Outlines) -> Option<usize> {
    let (block, start) = cut.outline.closed.filter(|_| cut.outline.block.is_none())?;
    let wanted = cut.outline.format;
    let is_last = start == cut.line_start();
    let near = is_last || (wanted.is_data() && cut.end - start < words::LINE);
    if !near || !words::head(next, words::LINE).contains(char::from(block.fence.marker)) {
        return None;
    }
    let inside = cut.back_to(start, outlines);
    let layers = std::iter::successors(Some(next), |next| Some(chatter::lead(&inside, next)?.1));
    let next = layers.take(4).last()?;
    let (_, language, _) = opening(next)?;
    let is_unfinished = match &inside.outline.body {
        Body::Json(scan) => !scan.frames.is_empty(),
        _ => trailer::find(&inside, next).is_some(),
    };
    let is_same = same_language(language_of(cut, block), language) || format_of(language) == wanted;
    // A second block that comes with its own introduction is another piece of data.
    let is_more = is_last && inside.outline.body_format() == Some(wanted);
    (is_same && (is_unfinished || is_more)).then_some(start)
}

/// A fence whose opening line was dropped, and whose closing line is still to come.
#[derive(Clone, Copy, Debug)]
pub struct Wrapper {
    fence: Fence,
    /// The fence of the open block, which the closing line must be made to close.
    own: Option<Fence>,
}

impl Wrapper {
    /// What is left to do once `fence` is dropped: nothing, if its like closes the open block.
    pub fn new(cut: &Cut, fence: Fence) -> Option<Self> {
        let own = cut.outline.block.map(|block| block.fence);
        own.is_none_or(|own| !own.admits(fence)).then_some(Self { fence, own })
    }

    /// If the wrapper ends in `text`: the bytes to take out, and what to put in their place.
    pub fn end_in(self, text: &str) -> Option<(Range<usize>, String)> {
        let line = closing_line(self.fence, text);
        let Some(own) = self.own else { return Some((line?, String::new())) };
        if closing_line(own, &text[..line.as_ref().map_or(text.len(), |it| it.end)]).is_some() {
            return Some((text.len()..text.len(), String::new()));
        }
        let line = line?;
        let marks = text[line.clone()].trim_ascii();
        let start = line.start + words::leading_space(&text[line.start..]).len();
        Some((start..start + marks.len(), char::from(own.marker).to_string().repeat(own.width)))
    }
}

/// The line of `text` that closes `fence`.
fn closing_line(fence: Fence, text: &str) -> Option<Range<usize>> {
    let (mut at, mut nested) = (0, false);
    for line in text.split_inclusive('\n') {
        let is_peer =
            |(other, _): &(Fence, &str)| fence.admits(*other) && other.indent <= fence.indent;
        match Fence::parse(line).filter(is_peer) {
            Some((_, "")) if !nested => return Some(at..at + line.len()),
            Some((_, info)) => nested = !info.is_empty(),
            None => {}
        }
        at += line.len();
    }
    None
}

/// Puts back the line break before a fence.
pub fn lost_break_before_fence<'n>(cut: &Cut, next: &'n str) -> Option<Splice<'n>> {
    let (_, info) = Fence::parse(words::first_line(next)).filter(|_| cut.mid_line())?;
    let is_lost = match cut.outline.block {
        Some(block) => {
            let is_whole = !cut.line().contains(['`', '~'])
                && !cut.outline.in_quotes()
                && !awaits_comment(cut, next);
            is_whole && block.fence.is_closed_by(words::first_line(next))
        }
        None => cut.closes_block() && !info.is_empty(),
    };
    is_lost.then(|| cut.new_line(1, next))
}

/// A line of code that is started again in other words, or that lost its line break.
pub fn resume<'n>(cut: &Cut, next: &'n str) -> Option<Splice<'n>> {
    let (old, new) = (cut.line(), words::first_line(next));
    if !cut.mid_line() || new.trim().is_empty() || Fence::parse(old).is_some() {
        return None;
    }
    let same = words::shared(old.trim_start(), new.trim_start());
    let is_balanced = old.matches('(').count() == old.matches(')').count();
    let is_whole = old.ends_with([';', '{', '}', ':']) || (old.ends_with(')') && is_balanced);
    let indented = words::indent(old) > 1 && words::indent(old) == words::indent(new);
    let assigns = same.contains(" = ") && (cut.primed || same.len() >= 12);
    let least = if cut.primed || indented { 2 } else { 4 };
    let starts_alike = assigns || (prose::whole_words(same) >= least && same.len() >= 4 * least);
    if starts_alike
        && !is_whole
        && (indented || cut.primed || (cut.gap().is_empty() && words::indent(new) == 0))
    {
        return Some(cut.restart(cut.line_start(), next));
    }
    let is_indented = words::indent(new) >= 2 || new.starts_with('\t');
    let follows = is_whole && new.starts_with(|c: char| c.is_alphabetic() || c == '}');
    (cut.primed && (is_indented || follows)).then(|| cut.new_line(1, next))
}
