//! Seams in YAML: parents that are named again, a restarted entry, a lost line break.

use super::{Cut, Splice, prose};
use crate::merge::outline::Entry;
use crate::merge::{Rule, words};

/// The join for a chunk that starts with an entry of its own.
pub fn resume<'n>(cut: &Cut, parents: &[(usize, usize)], next: &'n str) -> Option<Splice<'n>> {
    let entry_at = |start: usize| Entry::parse(words::first_line(&cut.content()[start..]));
    let &(_, last) = parents.last()?;
    let old = entry_at(last)?;
    let on_entry = last == cut.line_start();
    let in_scalar = old.opens_scalar() && words::indent(cut.line()) > old.indent;
    let own_line = words::leading_space(next).contains('\n');
    // Indentation that the text ends with belongs to the chunk's first line.
    let pending = if cut.mid_line() || own_line { 0 } else { words::last_line(cut.gap()).len() };
    let start = words::skip_blank_lines(next);
    let Some(new) = Entry::parse(words::first_line(start)) else {
        return prose::resume(cut, next).filter(|_| in_scalar);
    };
    let new = Entry { indent: new.indent + if cut.primed { 0 } else { pending }, ..new };
    if in_scalar && new.indent > old.indent {
        return prose::resume(cut, next);
    }

    let is_cut = cut.may_be_cut() && !own_line;
    let after_mark = cut.line().trim_ascii() == "-"
        || (on_entry && old.value.is_empty() && !cut.gap().is_empty() && cut.mid_line());
    let same_place = |open: &Entry| open.rank() == new.rank() && open.key == new.key;
    let depth = parents
        .iter()
        .position(|&(_, start)| entry_at(start).is_some_and(|open| same_place(&open)));
    if let Some(depth) = depth.filter(|_| !(after_mark && new.indent == 0 && !cut.primed)) {
        let (at, open) = (parents[depth].1, entry_at(parents[depth].1)?);
        let is_last = at == cut.line_start();
        let shares_word = prose::whole_words(words::shared(open.value, new.value)) > 0;
        if !open.dash && open.value.is_empty() && new.value.is_empty() {
            return reopened(cut, &parents[depth..], start);
        } else if !open.dash
            && (is_cut
                || cut.primed
                || (is_last && open.is_cut())
                || open.opens_scalar() && new.opens_scalar())
            || open.dash
                && is_cut
                && (if is_last {
                    shares_word || open.is_cut() || open.value.is_empty()
                } else {
                    open.value == new.value && !cut.line().ends_with(['"', '\''])
                })
        {
            return Some(cut.restart(at, next));
        }
    }
    // The cut line is written again without its indentation.
    if on_entry
        && is_cut
        && !after_mark
        && new.indent == 0
        && new.key.is_some()
        && (new.dash, new.key) == (old.dash, old.key)
        && (!old.dash
            || cut.gap().is_empty() && prose::whole_words(words::shared(old.value, new.value)) > 0)
    {
        return Some(cut.restart(last, next));
    }

    let is_level = parents
        .iter()
        .any(|&(rank, _)| rank / 2 == new.indent || rank % 2 == 1 && rank / 2 + 2 == new.indent)
        || (old.value.is_empty() && new.indent > old.indent);
    let is_name = |key: &str| {
        !key.contains(' ')
            && key.starts_with(char::is_alphabetic)
            && (new.indent > 0
                || key.starts_with(char::is_uppercase)
                    == entry_at(parents[0].1)
                        .and_then(|top| top.key)
                        .is_some_and(|top| top.starts_with(char::is_uppercase)))
    };
    let is_entry = if new.dash { new.indent > 0 || old.dash } else { new.key.is_some_and(is_name) };
    let has_value = old.key.is_some() && !old.value.is_empty();
    let is_whole = on_entry
        && !old.is_cut()
        && (new.indent >= 2 && (old.key.is_some() || old.dash && !old.value.is_empty())
            || new.indent == 0
                && (has_value || new.dash && !old.value.is_empty())
                && !old.value.contains(" #"));
    let is_lost = cut.gap().is_empty()
        && !own_line
        && (is_whole || cut.primed && in_scalar)
        && is_level
        && is_entry;
    (is_lost
        || (cut.primed
            && !cut.mid_line()
            && !in_scalar
            && (cut.loose || pending > 0 && new.indent > 0)))
        .then(|| cut.new_line(1, next))
}

/// The join for a chunk that names `parents` again before it goes on. A key cannot be there twice.
fn reopened<'n>(cut: &Cut, parents: &[(usize, usize)], next: &'n str) -> Option<Splice<'n>> {
    let start = parents[0].1;
    let rest = words::skip_blank_lines(words::after_line(next));
    let (old, new) = (words::after_line(&cut.content()[start..]), words::first_line(rest));
    let (old_child, new_child) = (Entry::parse(words::first_line(old)), Entry::parse(new)?);
    if new_child.rank() <= parents[0].0 {
        return None;
    }
    let is_open = parents.get(1).is_some_and(|&(_, child)| child + old.len() == cut.end);
    let starts_over = old_child.is_none_or(|old| {
        (old.rank(), old.key) == (new_child.rank(), new_child.key)
            && (!old.dash || old.value == new_child.value)
    });
    if starts_over && !is_open {
        return Some(cut.restart(start, next));
    }
    let primed = Cut { primed: true, ..cut.clone() };
    let splice = super::repeat::find(&primed, rest).filter(|splice| !splice.doubtful);
    let splice = splice.or_else(|| resume(&primed, parents.get(1..)?, rest));
    Some(splice.unwrap_or_else(|| cut.new_line(1, rest)).by(Rule::ReopenedContainer))
}
