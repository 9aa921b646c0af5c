//! Seams in YAML: parents that are named again, a restarted entry, a lost line break.

use super::{Cut, Splice, prose, repeat};
use crate::merge::outline::Entry;
use crate::merge::{Rule, words};

/// The rank and start of each open entry, outermost first.
type Parents = [(usize, usize)];

fn entry_at<'a>(cut: &Cut<'a>, start: usize) -> Option<Entry<'a>> {
    Entry::parse(words::first_line(&cut.content()[start..]))
}

/// The join for a chunk that starts with an entry of its own.
pub fn resume<'n>(cut: &Cut, parents: &Parents, next: &'n str) -> Option<Splice<'n>> {
    if let Some(depth) = reopened_parent(cut, parents, next) {
        return reopened(cut, &parents[depth..], next);
    }
    let old = entry_at(cut, parents.last()?.1)?;
    let own_line = words::leading_space(next).contains('\n');
    // Indentation that the text ends with belongs to the chunk's first line.
    let is_pending = !(cut.mid_line() || own_line || cut.primed);
    let pending = if is_pending { words::last_line(cut.gap()).len() } else { 0 };
    let new = Entry::parse(words::first_line(words::skip_blank_lines(next)))
        .map(|new| Entry { indent: new.indent + pending, ..new });
    let in_scalar = old.opens_scalar() && new.is_none_or(|new| new.indent > old.indent);
    let Some(new) = new.filter(|_| !in_scalar) else { return prose::resume(cut, next) };

    // After "- " or "key: ", an entry on the same line is the value.
    let is_value = cut.breaks_before(next) == 0
        && !cut.gap().is_empty()
        && old.value.is_empty()
        && parents.last()?.1 == cut.line_start()
        && new.indent == 0
        && !cut.primed
        && (old.key.is_none() || old.key != new.key);
    // After the start of a key, it is the rest of that key.
    let is_key = cut.text.ends_with(words::in_word)
        && next.starts_with(words::in_word)
        && !cut.primed
        && Entry::parse(cut.line()).is_none_or(|entry| entry.key.is_none());
    if is_value || is_key {
        return None;
    }
    restart(cut, parents, new, next).or_else(|| {
        let is_lost = cut.gap().is_empty() && !own_line && starts_line(cut, parents, old, new);
        (is_lost || (cut.primed && !cut.mid_line())).then(|| cut.new_line(1, next))
    })
}

/// The depth of the open parent whose line `next` starts with, if the line under that shows it to be
/// that parent, and not the end of a cut key or a deeper one of the same name.
pub fn reopened_parent(cut: &Cut, parents: &Parents, next: &str) -> Option<usize> {
    let line = words::first_line(next);
    let child = Entry::parse(words::first_line(words::after_line(next)))?;
    let at_cut = words::last_line(cut.text);
    parents.windows(2).position(|pair| {
        let ((rank, start), (child_rank, _)) = (pair[0], pair[1]);
        line.ends_with(':')
            && words::first_line(&cut.text[start..]) == line
            && rank % 2 == 0
            && child.rank() == child_rank
            && words::indent(at_cut) > rank / 2
    })
}

/// The join if `new` is a later version of an open entry.
fn restart<'n>(cut: &Cut, parents: &Parents, new: Entry, next: &'n str) -> Option<Splice<'n>> {
    let is_cut = cut.may_be_cut() && !words::leading_space(next).contains('\n');
    let (depth, start, old) =
        parents.iter().enumerate().rev().find_map(|(depth, &(_, start))| {
            let old = entry_at(cut, start)?;
            // The cut line may be written again without its indentation.
            let is_unindented =
                is_cut && start == cut.line_start() && new.indent == 0 && new.key.is_some();
            let same_place = old.dash == new.dash && (old.indent == new.indent || is_unindented);
            (same_place && old.key == new.key).then_some((depth, start, old))
        })?;
    let is_last = start == cut.line_start();
    let is_version = match (old.dash, is_last) {
        (false, _) if old.value.is_empty() && new.value.is_empty() && !is_last => {
            return reopened(cut, &parents[depth..], words::skip_blank_lines(next));
        }
        (false, true) if cut.mid_line() && new.value.starts_with(old.value) => true,
        (false, _) => {
            is_cut || cut.primed || old.is_cut() || old.opens_scalar() && new.opens_scalar()
        }
        // Items of a list may be alike, so more than the key must match.
        (true, true) => {
            let shares_word = prose::whole_words(words::shared(old.value, new.value)) > 0;
            is_cut
                && (old.is_cut()
                    || old.value.is_empty()
                    || shares_word && !words::ends_sentence(old.value))
        }
        (true, false) => is_cut && old.value == new.value && !cut.line().ends_with(['"', '\'']),
    };
    is_version.then(|| cut.restart(start, next))
}

/// Whether `new` is a line of its own that follows the whole line `old`.
fn starts_line(cut: &Cut, parents: &Parents, old: Entry, new: Entry) -> bool {
    let is_open_level = |&(rank, _): &(usize, usize)| {
        rank / 2 == new.indent || (rank % 2 == 1 && rank / 2 + 2 == new.indent)
    };
    let is_child = old.value.is_empty() && old.key.is_some() && new.indent > old.indent;
    let is_last = parents.last().is_some_and(|&(_, start)| start == cut.line_start());
    if !is_last || old.is_cut() || !(is_child || parents.iter().any(is_open_level)) {
        return false;
    } else if new.indent >= 2 {
        return is_child || !old.value.is_empty();
    }
    // Without indentation, the chunk may as well be the end of the value.
    let is_capital = |key: &str| key.starts_with(char::is_uppercase);
    let top = entry_at(cut, parents[0].1).and_then(|top| top.key);
    let is_name = |key: &str| {
        key.starts_with(char::is_alphabetic)
            && !key.contains(' ')
            && top.map(is_capital) == Some(is_capital(key))
    };
    let is_entry = if new.dash {
        parents[0].0 == 1 || old.dash
    } else {
        old.key.is_some() && new.key.is_some_and(is_name)
    };
    let is_short = words::count(old.value) <= 2 || old.value.ends_with(['"', '\'', ']', '}']);
    new.indent == 0 && is_entry && !old.value.is_empty() && is_short
}

/// The join for a chunk that names `parents` again before it goes on. A key cannot be there twice.
fn reopened<'n>(cut: &Cut, parents: &Parents, next: &'n str) -> Option<Splice<'n>> {
    let (rank, start) = parents[0];
    let rest = words::skip_blank_lines(words::after_line(next));
    let new = Entry::parse(words::first_line(rest)).filter(|new| new.rank() > rank)?;
    let first = cut.end - words::after_line(&cut.content()[start..]).len();
    let starts_over = entry_at(cut, first).is_some_and(|old| {
        (old.rank(), old.key) == (new.rank(), new.key) && (!old.dash || old.value == new.value)
    });
    if starts_over && parents.get(1).is_none_or(|&(_, child)| child != first) {
        return Some(cut.restart(start, next));
    }
    let primed = cut.primed();
    let splice = repeat::evident(&primed, rest).or_else(|| resume(&primed, &parents[1..], rest));
    Some(splice.unwrap_or_else(|| cut.new_line(1, rest)).by(Rule::ReopenedContainer))
}
