//! Seams in Markdown: a repeated heading, a restarted list item, a lost line break.

use super::{Cut, Splice, prose};
use crate::merge::outline::{Body, Dialect, Item, heading_level, is_dashes};
use crate::merge::{Rule, words};

/// A heading's words without a note such as "(continued)", and whether it had one.
fn title(line: &str) -> (String, bool) {
    let line = line.trim_end_matches([' ', '*', ':', '.', ')', ']', '）']);
    let lower = line.to_lowercase();
    let notes = [
        "continued",
        "continuation",
        "cont'd",
        "cont’d",
        "contd",
        "cont",
        "suite",
        "continuación",
        "fortsetzung",
        "продолжение",
        "续",
        "続き",
        "계속",
    ];
    let bare = notes
        .iter()
        .find_map(|note| lower.strip_suffix(note))
        .filter(|bare| !bare.ends_with(words::in_word));
    (words::gist(bare.unwrap_or(&lower)), bare.is_some())
}

/// What follows the heading with which `next` names a section that is still open.
pub fn heading<'n>(cut: &Cut, next: &'n str) -> Option<(Rule, &'n str)> {
    let start = words::skip_blank_lines(next);
    let line = words::first_line(start);
    let level = heading_level(line)?;
    let (name, noted) = title(line);
    let is_open = |&(open_level, at): &(usize, usize)| {
        let old = words::first_line(&cut.text[at..]);
        let is_cut = at == cut.line_start() && cut.mid_line();
        // A bold line such as **Answer:** is a label, which comes again and again.
        let is_label = level == 7
            && !cut.primed
            && (line.contains(':') || cut.lines_above().filter(|above| *above == line).count() > 1);
        !is_cut && title(old).0 == name && (noted || open_level == level && !is_label)
    };
    let in_code = cut.outline.in_code() || cut.outline.body_format().is_some();
    let carries_on = cut.mid_line()
        && start.len() == next.len()
        && (cut.text.ends_with('#') || level == 7 && !cut.gap().is_empty());
    let is_repeat =
        cut.outline.headings.iter().any(is_open) && !carries_on && (noted || !in_code || level > 1);
    (is_repeat || (noted && name.is_empty() && !carries_on))
        .then(|| (Rule::RepeatedHeading, words::skip_blank_lines(words::after_line(start))))
}

/// Whether some of the latest lines are the same, as in a log or a song.
pub fn lines_recur(cut: &Cut) -> bool {
    let lines: Vec<_> =
        cut.lines_above().filter(|line| line.contains(char::is_alphanumeric)).take(8).collect();
    lines.windows(2).any(|pair| pair[0] == pair[1])
}

/// The join for a chunk that starts with an item, a heading or a table's dashes.
pub fn resume<'n>(cut: &Cut, next: &'n str) -> Option<Splice<'n>> {
    let start = words::skip_blank_lines(next);
    let line = words::first_line(start);
    let own_line = start.len() < next.len();
    if let Some(item) = Item::parse(line) {
        return list_item(cut, item, next, own_line);
    }
    let runs_on = cut.mid_line() && !own_line;
    let old = cut.line();
    if let Some(level) =
        heading_level(line).filter(|&level| runs_on && level < 7 && !line.starts_with(' '))
    {
        if heading_level(old) == Some(level) && words::shared(old, line).len() > level + 3 {
            return Some(cut.restart(cut.line_start(), next));
        }
        let is_whole = words::ends_sentence(old) && words::count(old) > 1 && cut.gap().is_empty();
        return is_whole.then(|| cut.new_line(2, next));
    }
    let table = Dialect::Table { edged: true };
    let (header, dashes) = (table.row(old), table.row(line));
    let is_table = header.closed && dashes.closed && header.cells.len() == dashes.cells.len();
    (runs_on && is_table && is_dashes(line) && matches!(cut.outline.body, Body::Lines))
        .then(|| cut.new_line(1, next))
}

fn list_item<'n>(cut: &Cut, new: Item, next: &'n str, own_line: bool) -> Option<Splice<'n>> {
    // The items that are open, innermost first, with the lines that belong to them passed over.
    let lines =
        std::iter::once(cut.line()).chain(cut.lines_above()).filter(|line| !line.trim().is_empty());
    let in_list =
        lines.take_while(|line| line.starts_with([' ', '\t']) || Item::parse(line).is_some());
    let mut items = in_list.filter_map(|line| Some((line, Item::parse(line)?))).peekable();
    let innermost = *items.peek()?;
    let is_sibling = |(_, item): &(&str, Item)| (item.indent, item.mark) == (new.indent, new.mark);
    let mut siblings = items.filter(is_sibling);
    let unindented = Some(innermost).filter(|(_, item)| {
        new.indent == 0
            && item.mark == new.mark
            && item.indent > 0
            && (item.number.is_some() && item.number == new.number
                || prose::whole_words(words::shared(item.content, new.content)) > 1)
    });
    let (line, old) = unindented.or_else(|| siblings.next())?;
    let start = line.as_ptr().addr() - cut.text.as_ptr().addr();

    let runs_on = cut.mid_line() && !own_line;
    let attached = runs_on && cut.gap().is_empty();
    let shared = words::shared(old.content, new.content);
    let shared_words =
        prose::whole_words(shared.trim_start_matches("[ ]").trim_start_matches("[x]"));
    let last = cut.line();
    let ends_whole = words::ends_sentence(last);
    // A mark may as well be the end of emphasis, or the end of a number.
    let is_mark = match new.mark {
        b'*' => {
            !last.ends_with('*')
                && (last.matches('*').count() - usize::from(last.trim_start().starts_with("* ")))
                    .is_multiple_of(2)
        }
        _ => {
            new.number.is_none()
                || !last.ends_with(|c: char| c.is_ascii_digit())
                || shared_words > 0
        }
    } || new.indent > 1;
    let before = siblings.next().map(|(_, item)| item);
    let is_version = match new.number {
        // Some lists number every item 1.
        Some(number) => {
            old.number == new.number
                && before.is_none_or(|item| item.number != new.number)
                && if runs_on {
                    shared_words > 0 || attached && !ends_whole && number > 1 || cut.primed
                } else {
                    shared_words > 1 && (cut.may_be_cut() && !ends_whole || cut.primed)
                }
        }
        None => {
            let usual = before
                .map_or(0, |item| prose::whole_words(words::shared(item.content, old.content)));
            let is_most = 2 * shared.len() >= old.content.len() || shared_words >= usual + 3;
            runs_on
                && !ends_whole
                && shared_words > usual
                && (is_most || cut.primed)
                && (attached || shared_words > 1)
        }
    };
    if is_version && is_mark {
        return Some(cut.restart(start, next));
    }

    let follows = match new.number {
        Some(number) => {
            let again = words::head(next, words::LINE)
                .lines()
                .skip(1)
                .find_map(Item::parse)
                .is_some_and(|item| item.number == new.number);
            old.number.is_some_and(|old| number.wrapping_sub(old) == 1) && !again
        }
        None => {
            let is_lower = |item: &Item| item.content.starts_with(char::is_lowercase);
            let goes_on = matches!(words::first(new.content), "and" | "or" | "to");
            is_lower(&old) == is_lower(&new) && !goes_on && !last.ends_with('-')
        }
    };
    let is_spaced =
        cut.lines_above().next().is_some_and(|above| above.trim().is_empty()) && before.is_some();
    let is_lost =
        follows && is_mark && !old.content.is_empty() && (attached || runs_on && cut.primed);
    (is_lost || (cut.loose && follows)).then(|| cut.new_line(1 + usize::from(is_spaced), next))
}
