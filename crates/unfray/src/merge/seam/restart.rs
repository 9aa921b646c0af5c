//! Restarts that no overlap shows: of mere marks, cut again, or reworded after the repeat.

use memchr::memmem;

use super::repeat::{LONG, is_closers};
use super::{Cut, Splice, flaws, overlap, prose, resume};
use crate::merge::outline::{Body, Entry, Item, heading_level, is_dashes};
use crate::merge::{Rule, words};

/// Whether the cut line is only marks, such as `###`, and `next` writes them again. Such a line is
/// periodic, so no overlap speaks for it.
pub fn repeats_marks(cut: &Cut, next: &str) -> bool {
    let (old, new) = (&cut.text[cut.line_start()..], words::first_line(next));
    let marks = old.trim_ascii_start();
    let Some(after) = new.strip_prefix(old).filter(|_| !marks.contains(char::is_alphanumeric))
    else {
        return false;
    };
    match (marks.as_bytes().first(), marks.trim_end().len()) {
        _ if is_closers(marks) || marks.len() > 256 => false,
        (Some(b'#'), width) => {
            let mut open = cut.outline.headings.iter().filter(|&&(_, at)| at < cut.line_start());
            let skips_level = open.next_back().is_some_and(|&(level, _)| 2 * width > level + 1)
                && after.starts_with(' ')
                && !cut.lines_above().any(|above| heading_level(above) == Some(2 * width));
            (marks.ends_with(' ') || width >= 3 || skips_level) && !after.is_empty()
        }
        (Some(b'`' | b'~'), 3..) => after.is_empty() || !cut.closes_block(),
        (Some(b'|'), _) if is_dashes(marks) => false,
        _ if Item::parse(marks).is_some() => after.contains(char::is_alphanumeric),
        // A rule of dashes may be of any length, so only its like above tells.
        (_, 3..) => {
            let is_indented = old.len() > marks.len();
            let is_usual = new == "---" && cut.lines_above().next() == Some("");
            is_indented || is_usual || (new != old && cut.lines_above().any(|above| above == new))
        }
        _ => false,
    }
}

/// How far into the text `next` gets, if it is a restart that was cut before it passed the old end.
pub fn echo(cut: &Cut, next: &str) -> Option<usize> {
    let is_cut = cut.mid_line() && !words::ends_sentence(cut.line());
    let runs_together = cut.text.ends_with(words::in_word) && next.starts_with(words::in_word);
    let least = if runs_together || cut.primed { LONG / 2 } else { 2 * LONG };
    if !is_cut || next.len() < least {
        return None;
    }
    let starts = [0, cut.outline.span.start, cut.line_start()].into_iter();
    let mut starts = starts.chain(prose::sentence_starts(cut).take(1));
    let start = starts.find(|&start| cut.text[start..].starts_with(next))?;
    let (recent, opening) = (words::tail(cut.text, words::LINE), words::head(next, 2 * LONG));
    let is_refrain = memmem::find_iter(recent.as_bytes(), opening).count() > 1;
    let fits = flaws(cut, cut.gap(), next) == Some(0);
    (!is_refrain && !fits && words::count(opening) >= 3).then_some(start + next.len())
}

/// The join for a chunk that starts at an earlier line and then goes another way.
pub fn reworded<'n>(cut: &Cut, next: &'n str) -> Option<Splice<'n>> {
    let first = words::first_line(next).trim_ascii();
    let is_above = cut.may_be_cut()
        && first.len() >= 4
        && cut.lines_above().any(|it| it.trim_ascii() == first);
    let from_line = || cut_line_anew(cut, next).or_else(|| passage_anew(cut, next));
    is_above.then(from_line).flatten().or_else(|| whole_reply(cut, next))
}

/// The chunk repeats whole lines exactly, and then words the cut one anew.
fn cut_line_anew<'n>(cut: &Cut, next: &'n str) -> Option<Splice<'n>> {
    let above = cut.text[..cut.line_start()].trim_ascii_end();
    let overlap = overlap::find(above, next).into_iter().next()?;
    let rest = next[overlap.len..].trim_start_matches([' ', '\r']).strip_prefix('\n')?;
    let starts_line = words::last_line(&above[..overlap.start]).trim_ascii().is_empty();
    let gone_back = Cut { starts_over: true, ..cut.primed() };
    let splice = resume(&gone_back, words::skip_blank_lines(rest))?;
    (starts_line && splice.rule == Some(Rule::Restart)).then_some(splice)
}

/// The chunk starts with a line that heads the cut passage, and words that passage anew.
fn passage_anew<'n>(cut: &Cut, next: &'n str) -> Option<Splice<'n>> {
    let first = words::first_line(next);
    let mut same = cut.lines_above().filter(|line| *line == first);
    let start = cut.offset_of(same.next().filter(|_| same.next().is_none())?);
    let old = &cut.content()[start..];
    let (old_body, new_body) = (words::after_line(old), words::after_line(next));
    let is_inside =
        |line: &str| line.trim().is_empty() || words::indent(line) > words::indent(first);
    let starts_alike = prose::whole_words(words::shared(old_body, new_body)) > 0;
    let is_cut = cut.mid_line() && (cut.primed || cut.text.ends_with(char::is_alphanumeric));
    let is_version =
        starts_alike && is_cut && next.len() >= old.len() && old_body.lines().all(is_inside);
    (is_version && matches!(cut.outline.body, Body::Lines)).then(|| cut.restart(start, next))
}

/// The chunk starts the reply, or its block, over.
fn whole_reply<'n>(cut: &Cut, next: &'n str) -> Option<Splice<'n>> {
    let next = words::skip_blank_lines(next);
    let opening = words::head(cut.text, 64);
    let reply = opening.len() - words::skip_blank_lines(opening).len();
    let past_line = |start: usize| cut.text.len() - words::after_line(&cut.text[start..]).len();
    let block = cut.outline.block.filter(|_| cut.primed).map(|block| past_line(block.start));
    let mut starts = [reply].into_iter().chain(block).filter(|&start| start < cut.end);
    let start = starts.find(|&start| starts_over(cut, &cut.content()[start..], next))?;
    Some(Splice::new(start, next, Rule::FullRestart))
}

fn starts_over(cut: &Cut, old: &str, new: &str) -> bool {
    let same = words::shared(old, new);
    if cut.starts_over
        && (same.contains('\n') || prose::whole_words(same) >= 3)
        && !cut.in_code_or_data()
        && 2 * new.len() >= old.len()
    {
        return true;
    }
    // What is said over must not be much less than what it replaces.
    if same.len() < 8 || same.len() == old.len().min(new.len()) || 2 * new.len() < old.len() {
        return false;
    }
    let same = words::head(same, words::LINE);
    let mut lines = same.lines().filter(|line| line.contains(char::is_alphanumeric));
    let first = lines.next().unwrap_or_default();
    // A title or header alone may be repeated above new content.
    let goes_further = match &cut.outline.body {
        Body::Json(_) => false,
        _ if !same.contains('\n') => words::count(same) >= 8,
        Body::Rows(_) => lines.count() >= 2 && cut.may_be_cut(),
        Body::Yaml(_) => Entry::parse(first).is_some_and(|it| !it.dash && !it.value.is_empty()),
        Body::Lines => lines.map(words::count).sum::<usize>() >= 4,
    };
    // Otherwise it may be a refrain that the text opened with.
    let is_titled = heading_level(first).is_some() && !cut.outline.in_code();
    let is_cut = cut.gap().is_empty() && cut.text.ends_with(char::is_alphanumeric);
    goes_further && (cut.primed || is_titled || is_cut)
}
