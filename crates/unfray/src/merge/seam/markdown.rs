//! Seams in Markdown: a repeated heading, a restarted list item, a lost line break.

use super::cues::{Cue, LONGEST, Phrase};
use super::{Cut, Splice, prose};
use crate::merge::outline::{Dialect, Item, heading_level, is_dashes, underline_level};
use crate::merge::{Rule, words};

/// A heading's words without a note such as "(continued)", and whether it had one.
fn title(line: &str) -> (String, bool) {
    let is_style = |c: char| c.is_whitespace() || "#*_:.,-–—()[]（）".contains(c);
    let text = line.trim_start_matches('#').trim_matches([' ', '*', '_', ':']);
    let is_note = |note: &&str| {
        let is_short = ["suite", "续"].contains(&note.trim_matches(is_style));
        is_short || Phrase::weigh(note).is_only(Cue::Plain)
    };
    let ends = [text.rfind(['(', '[', '（']), text.rfind([' ', ':'])].into_iter().flatten();
    let bare = (ends.filter(|&at| is_note(&&text[at..])).map(|at| &text[..at]).next())
        .or_else(|| text.split_once(": ").filter(|(note, _)| is_note(note)).map(|(_, name)| name));
    (bare.unwrap_or(text).to_lowercase().replace(|c| c != '#' && is_style(c), ""), bare.is_some())
}

/// What follows the heading with which `next` names a section that is still open.
pub fn heading<'n>(cut: &Cut, next: &'n str) -> Option<(Rule, &'n str)> {
    let start = words::skip_blank_lines(next);
    let (line, below) = (words::first_line(start), words::after_line(start));
    let (level, below) = match (heading_level(line), underline_level(words::first_line(below))) {
        (None, Some(level)) => (Some(level), words::after_line(below)),
        (level, _) => (level, below),
    };
    let rest = words::skip_blank_lines(below);
    let in_line = cut.breaks_before(next) == 0
        && (cut.text.ends_with('#') || !line.starts_with('#') && !cut.gap().is_empty());
    // A chunk that ends in the heading may have been cut in a longer one.
    if !(level.is_some() || line.ends_with(')'))
        || line.len() > LONGEST
        || in_line
        || rest.is_empty()
    {
        return None;
    }
    let (name, noted) = title(line);
    let mut open =
        cut.outline.headings.iter().filter(|&&(_, at)| at != cut.line_start() || !cut.mid_line());
    // "(Part 2)" resumes a section that was not called part 1.
    let whole = name.strip_suffix("part2").filter(|_| line.ends_with(')')).unwrap_or(&name);
    let is_same = |old: &str| old.len() <= LONGEST && [&name, whole].contains(&&*title(old).0);
    let same =
        open.find(|&&(_, at)| is_same(words::first_line(&cut.text[at..]))).map(|open| open.0);
    let is_repeat = if noted {
        same.is_some() || cut.lines_above().any(is_same) || (level.is_some() && name.is_empty())
    } else {
        // A label such as **Answer:** comes again and again, and in code a heading is a comment.
        let is_label = || {
            (level == Some(7) && line.contains(':'))
                || cut.lines_above().filter(|it| *it == line).count() > 1
        };
        let is_comment = cut.in_code_or_data() && !rest.starts_with(['`', '~']);
        level.is_some() && same == level && !is_comment && (cut.primed || !is_label())
    };
    // The blank line above the heading still parts two paragraphs.
    let parts_paragraphs = (words::breaks(cut.gap()), cut.breaks_before(next)) == (1, 2)
        && [cut.line(), words::first_line(rest)].into_iter().all(words::starts_sentence)
        && words::ends_sentence(cut.line());
    is_repeat.then_some((Rule::RepeatedHeading, if parts_paragraphs { below } else { rest }))
}

/// The join for a chunk that starts with an item, a heading or a table's dashes.
pub fn resume<'n>(cut: &Cut, next: &'n str) -> Option<Splice<'n>> {
    let (old, new) = (cut.line(), words::first_line(words::skip_blank_lines(next)));
    if let Some(item) = Item::parse(new) {
        let is_title = old.starts_with('#') && item.indent == 0 && !ends_compound(&item);
        let lead = old.strip_suffix(':').or(is_title.then_some(old));
        let opens_list = cut.gap().is_empty()
            && cut.breaks_before(next) == 0
            && item.indent != 1
            && item.mark != b'*'
            && item.number.is_none_or(|n| n == 1 && old.ends_with(':'))
            && lead.is_some_and(|lead| words::last(lead).starts_with(char::is_alphabetic));
        let in_list = List::at(cut, item, next).and_then(|list| list.resume(next));
        return in_list.or_else(|| opens_list.then(|| cut.new_line(1, next)));
    } else if cut.breaks_before(next) > 0 {
        return None;
    } else if let Some(level) = heading_level(new).filter(|_| new.starts_with('#')) {
        if heading_level(old) == Some(level) && words::shared(old, new).len() > level + 3 {
            return Some(cut.restart(cut.line_start(), next));
        }
        let is_whole = words::ends_sentence(old) && words::count(old) > 1 && cut.gap().is_empty();
        return is_whole.then(|| cut.new_line(2, next));
    }
    let starts_table = is_dashes(new) && {
        let table = Dialect::Table { edged: true };
        let (header, dashes) = (table.row(old), table.row(new));
        header.closed && dashes.closed && header.cells.len() == dashes.cells.len()
    };
    let quotes_on = [old, new].iter().all(|line| line.starts_with("> "))
        && words::ends_sentence(old)
        && cut.gap().is_empty();
    (starts_table || quotes_on).then(|| cut.new_line(1, next))
}

/// Whether what looks like `item` is the rest of a phrase such as "pre- and post-war".
fn ends_compound(item: &Item) -> bool {
    matches!(words::first(item.content), "and" | "or" | "to")
}

/// An item that a chunk starts with, and its place in the open list.
struct List<'a> {
    cut: &'a Cut<'a>,
    new: Item<'a>,
    /// The latest item at the same level, where its line starts, and the item before that.
    old: Item<'a>,
    start: usize,
    before: Option<Item<'a>>,
    /// Whether no line break parts the chunk from the text.
    runs_on: bool,
}

impl<'a> List<'a> {
    fn at(cut: &'a Cut<'a>, new: Item<'a>, next: &str) -> Option<Self> {
        let lines = std::iter::once(cut.line()).chain(cut.lines_above());
        let mut items = lines
            .filter(|line| !line.trim().is_empty())
            .take_while(|line| words::indent(line) > 0 || Item::parse(line).is_some())
            .filter_map(|line| Some((line, Item::parse(line)?)))
            .peekable();
        // The cut item may be written again without its indentation.
        let (_, cut_item) = *items.peek()?;
        let starts_alike = prose::whole_words(words::shared(cut_item.content, new.content)) > 1;
        let is_unindented = new.indent == 0 && cut_item.number == new.number && starts_alike;
        let indent = if is_unindented { cut_item.indent } else { new.indent };
        let mut siblings = items
            .take_while(|(_, item)| item.indent >= indent)
            .filter(|(_, item)| (item.indent, item.mark) == (indent, new.mark));
        let (line, old) = siblings.next()?;
        let start = cut.offset_of(line);
        let before = siblings.next().map(|(_, item)| item);
        Some(Self { cut, new, old, start, before, runs_on: cut.breaks_before(next) == 0 })
    }

    fn resume<'n>(&self, next: &'n str) -> Option<Splice<'n>> {
        let cut = self.cut;
        if self.runs_on && self.may_end_line() {
            None
        } else if self.is_version() {
            Some(cut.restart(self.start, next))
        } else {
            let is_lost = self.runs_on && (cut.gap().is_empty() || cut.primed);
            let is_spaced = self.before.is_some() && cut.lines_above().next() == Some("");
            let follows =
                (is_lost || cut.loose) && !self.old.content.is_empty() && self.follows(next);
            follows.then(|| cut.new_line(1 + usize::from(is_spaced), next))
        }
    }

    /// How many words the new item starts with that the old one starts with too.
    fn shared_words(&self) -> usize {
        let shared = words::shared(self.old.content, self.new.content);
        prose::whole_words(shared.trim_start_matches("[x]"))
    }

    /// Whether what looks like the new item's mark may be the end of emphasis or of a number.
    fn may_end_line(&self) -> bool {
        let last = self.cut.line();
        let text = Item::parse(last).map_or(last, |item| item.content);
        self.new.indent < 2
            && match self.new.mark {
                b'*' => text.ends_with('*') || text.matches('*').count() % 2 == 1,
                b'.' | b')' => {
                    let in_number =
                        text.trim_end_matches('.').ends_with(|c: char| c.is_ascii_digit());
                    in_number
                        && self.shared_words() == 0
                        && !words::starts_sentence(self.new.content)
                }
                _ => text.ends_with(['-', '+']),
            }
    }

    /// Whether the new item is the old one, worded anew.
    fn is_version(&self) -> bool {
        let Self { cut, old, new, runs_on, .. } = *self;
        let attached = runs_on && cut.gap().is_empty();
        let is_cut = cut.may_be_cut() && !words::ends_sentence(cut.line());
        let shared = self.shared_words();
        let Some(number) = new.number else {
            // Items often start alike, so the two must share more than the earlier ones do.
            let usual =
                |before: Item| prose::whole_words(words::shared(before.content, old.content));
            let usual = self.before.map_or(0, usual);
            let is_most = 2 * words::shared(old.content, new.content).len() >= old.content.len();
            let is_alike = shared > usual && (is_most || cut.primed || shared >= usual + 2);
            return runs_on && is_cut && is_alike && (attached || shared > 1);
        };
        // Some lists number every item 1.
        let is_key =
            old.number == new.number && self.before.is_none_or(|it| it.number != new.number);
        is_key
            && match runs_on {
                true => {
                    shared > 0
                        || cut.primed
                        || (is_cut && attached && number > 1)
                        || (is_cut
                            && words::starts_sentence(new.content)
                            && (attached || self.before.is_some()))
                }
                false if is_cut => {
                    shared > 1 || self.before.is_some_and(|it| words::ends_sentence(it.content))
                }
                false => shared > 1 && cut.primed,
            }
    }

    /// Whether the new item is the next of the list.
    fn follows(&self, next: &str) -> bool {
        let Self { old, new, .. } = self;
        let Some(number) = new.number else {
            let is_lower = |item: &Item| item.content.starts_with(char::is_lowercase);
            return is_lower(old) == is_lower(new) && !ends_compound(new);
        };
        let later = words::head(next, words::LINE).lines().skip(1).find_map(Item::parse);
        old.number == number.checked_sub(1) && later.is_none_or(|later| later.number != new.number)
    }
}
