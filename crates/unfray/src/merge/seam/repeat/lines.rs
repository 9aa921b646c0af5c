//! An overlap that starts a line: the cut line begun again, or whole lines said twice.

use super::{Candidate, LONG, Verdict, is_closers};
use crate::merge::outline::{Body, Entry, Item, heading_level, is_dashes};
use crate::merge::seam::{Cut, rows};
use crate::merge::words;

impl Candidate<'_, '_> {
    /// The chunk starts with all there is of the cut line.
    pub(super) fn on_line_start(&self) -> Verdict {
        let (cut, piece) = (self.cut, self.piece);
        let indented = !self.before.is_empty() && self.same_indent();
        if self.lead.contains('\n') && !cut.primed {
            // The line may have been whole, and the next one may just begin like it.
            let mid_word = piece.ends_with(char::is_alphabetic)
                && self.rest().starts_with(char::is_alphabetic);
            let unfinished = !cut.gap().is_empty() || piece.ends_with([',', '(', '=']) || mid_word;
            let is_long = self.overlap.size >= LONG && (unfinished || !cut.outline.in_code());
            let evident = is_long || (unfinished && words::count(piece) >= 3);
            return if evident && self.same_indent() { Verdict::Repeat } else { Verdict::Real };
        }
        if piece.bytes().all(|byte| byte.is_ascii_digit())
            && self.lead.is_empty()
            && let Some(verdict) = self.on_number()
        {
            return verdict;
        }
        let is_mark = piece == "#"
            || Item::parse(&format!("{piece} ")).is_some_and(|it| it.content.is_empty());
        let is_capitalised =
            piece.starts_with(char::is_uppercase) && piece.ends_with(char::is_lowercase);
        // Outside code, hardly a word starts with the same capital twice.
        let is_initial = piece.chars().count() == 1
            && piece.starts_with(char::is_uppercase)
            && cut.gap().is_empty()
            && words::first(self.rest()).chars().filter(|c| c.is_lowercase()).count() > 1
            && (!cut.outline.in_code() || cut.outline.body_format().is_some());
        let stands_alone = words::first_line(self.rest()).trim().is_empty();
        let called_out = piece.ends_with(['!', '?', '！', '？'])
            && (1..=1 + usize::from(stands_alone)).contains(&words::count(piece));
        if piece.starts_with('|') && is_dashes(piece) && !cut.primed {
            // The columns have had their say already.
            Verdict::Real
        } else if indented || (cut.primed && !is_closers(piece)) {
            Verdict::Repeat
        } else if is_capitalised && self.may_be_declaration() {
            Verdict::Doubt
        } else if is_mark {
            let above = cut.lines_above().find(|line| !line.trim().is_empty());
            let is_in_list = piece != "#"
                && self.lead.is_empty()
                && above.and_then(Item::parse).is_some()
                && !cut.outline.in_code();
            let is_whole = !cut.gap().is_empty() || piece.len() > 1 || is_in_list;
            if is_whole && !self.after.is_empty() { Verdict::Repeat } else { Verdict::Real }
        } else if (is_capitalised || is_initial)
            && self.lead.is_empty()
            && self.rest().starts_with(char::is_lowercase)
        {
            Verdict::Repeat
        } else if piece.chars().count() < 3 || (self.overlap.size < 8 && !self.lead.is_empty()) {
            Verdict::Real
        } else {
            Verdict::repeat_if(!called_out && !is_closers(piece))
        }
    }

    /// Whether the two copies may be a field and the type that it is named after: `Logger Logger`.
    fn may_be_declaration(&self) -> bool {
        self.cut.outline.in_code()
            && !self.before.is_empty()
            && !self.cut.gap().is_empty()
            && words::first(self.piece) == self.piece
    }

    /// The cut line is only digits: the numbering of the lines above tells whether they came twice.
    fn on_number(&self) -> Option<Verdict> {
        use words::number;
        let due = self.cut.lines_above().find_map(number)?.checked_add(1)?;
        let joined = format!("{}{}", self.piece, words::first_line(self.next));
        if number(words::first_line(self.next)) == Some(due) {
            Some(Verdict::Repeat)
        } else {
            (number(&joined)?.checked_ilog10() == due.checked_ilog10()).then_some(Verdict::Real)
        }
    }

    /// The chunk starts with the last whole lines of the text.
    pub(super) fn on_whole_lines(&self) -> Verdict {
        let (cut, piece) = (self.cut, self.piece);
        let several = piece.contains('\n');
        // Lines at another depth are other lines, though a long repeat may start in an indentation.
        let same_depth = match several {
            true => {
                let ours = words::last_line(&self.next[..self.overlap.len]);
                words::indent(ours) == words::indent(cut.line())
            }
            false => self.same_indent() || self.overlap.len + cut.gap().len() > LONG,
        };
        if !same_depth && !cut.primed {
            return Verdict::Real;
        }
        let is_named = heading_level(piece).is_some()
            || Item::parse(piece).is_some_and(|item| item.number.is_some());
        let is_phrase = words::count(words::head(piece, 256)) >= 3;
        Verdict::repeat_if(match &cut.outline.body {
            _ if cut.primed || is_named => true,
            _ if several => self.overlap.size >= LONG / 2,
            Body::Rows(table) => rows::is_keyed(cut, table),
            Body::Yaml(_) => is_phrase || Entry::parse(piece).is_some_and(|it| it.key.is_some()),
            // Where other lines come twice running, as in a log or a song, so may this one.
            _ if lines_recur(cut) => false,
            _ if piece.starts_with('|') || Item::parse(piece).is_some() => true,
            // So may a row of a matrix, or a line of verse.
            _ => is_phrase && piece.contains(char::is_alphabetic) && !self.is_verse(),
        })
    }

    /// Whether the overlap is a short line of words with no full stop, above one with a capital.
    fn is_verse(&self) -> bool {
        let is_words = |c: char| !c.is_ascii() || c.is_ascii_alphabetic() || " ,'-".contains(c);
        !self.cut.outline.in_code()
            && self.piece.len() < 80
            && self.piece.chars().all(is_words)
            && !words::ends_sentence(self.piece)
            && words::breaks(self.after) == 1
            && words::starts_sentence(self.rest().trim_ascii_start())
    }
}

/// Whether one of the latest lines is the same as the line above it.
fn lines_recur(cut: &Cut) -> bool {
    let lines = cut.lines_above().filter(|line| line.contains(char::is_alphanumeric));
    lines
        .take(8)
        .collect::<Vec<_>>()
        .windows(2)
        .any(|pair| pair[0] == pair[1] && !is_closers(pair[0]))
}
