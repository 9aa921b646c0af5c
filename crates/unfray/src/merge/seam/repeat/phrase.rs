//! An overlap that starts or ends within a line.

use super::{Candidate, LONG, Verdict};
use crate::merge::outline::Body;
use crate::merge::seam::overlap::Overlap;
use crate::merge::seam::rows;
use crate::merge::words;

impl Candidate<'_, '_> {
    /// Whether the two copies may be a command's source and target, as in `cp a.txt a.txt.old`.
    fn may_be_paths(&self) -> bool {
        let Self { cut, piece, before, .. } = *self;
        cut.outline.in_code()
            && !(cut.gap().is_empty() && self.lead.is_empty())
            && before.ends_with(' ')
            && !before.contains(['=', '(', ':'])
            && piece.contains(['.', '/'])
            && piece.chars().all(|c| c.is_alphanumeric() || "./_-~$".contains(c))
    }

    /// The overlap starts or ends in the middle of a line.
    pub(super) fn on_words(&self) -> Verdict {
        let Self { cut, piece, .. } = *self;
        let Overlap { size, run_on, .. } = self.overlap;
        if !piece.contains(char::is_alphanumeric) {
            return Verdict::Real;
        }
        let is_hybrid = (run_on >= 8 && 3 * run_on >= size)
            || matches!(&cut.outline.body, Body::Rows(it) if rows::may_be_cells(cut, it, piece, self.next));
        // In a list, "a, ab" may go on ", abc".
        let separators = [',', ';', '|'];
        let is_next_item = piece.starts_with(separators)
            && !piece[1..].contains(separators)
            && size < 2 * LONG
            && self.rest().starts_with(|c| words::in_word(c) || c == '_')
            && !piece[1..].trim().contains(' ');
        if is_next_item
            || ((is_hybrid || self.may_be_paths()) && !cut.primed && !self.starts_line())
        {
            return Verdict::Doubt;
        }
        let starts_word =
            !(self.before.ends_with(words::in_word) && piece.starts_with(words::in_word));
        let runs_together = cut.gap().is_empty()
            && self.lead.is_empty()
            && piece.ends_with(words::in_word)
            && piece.starts_with(words::in_word);
        let has_letters = piece.contains(char::is_alphabetic);
        let count = words::count(words::head(piece, 256)).saturating_sub(usize::from(!starts_word));
        let chars = words::head(piece, 256).chars().count();
        let is_refrain = piece.ends_with([',', '!', '，', '！', '、']);
        let starts_sentence = words::ends_sentence(self.before) && !cut.in_code_or_data();
        let is_connective = words::is_connective(piece)
            || starts_sentence && words::is_connective(&words::head(piece, 16).to_lowercase());
        let evident = match count {
            _ if size >= LONG && chars >= LONG / 2 => true,
            _ if !has_letters => cut.primed && count >= 2,
            0 => false,
            _ if cut.primed => chars >= 3,
            // A model takes up again at the start of a word.
            _ if !starts_word => self.overlap.len + cut.gap().len() > LONG,
            1 if runs_together => {
                chars >= 5 || is_connective || (chars == 4 && self.completes_word())
            }
            1 => is_connective && !self.rest().starts_with(words::in_word),
            2 if piece.ends_with(words::is_unspaced) => true,
            2 => {
                runs_together || (chars >= 10 && piece.ends_with(words::in_word)) || self.stutters()
            }
            3 => !is_refrain,
            _ => true,
        };
        match evident {
            true => Verdict::Repeat,
            false if count >= 1 && chars >= 4 => Verdict::Doubt,
            false => Verdict::Real,
        }
    }

    /// Whether the chunk carries the overlap on into a longer word, unlike "couscous".
    fn completes_word(&self) -> bool {
        words::first(self.rest()).chars().count() >= 2
    }

    /// Whether the overlap is a phrase such as "of the", which no text says twice running.
    fn stutters(&self) -> bool {
        words::last(self.piece) == "the" || words::first(self.piece) == "the"
    }
}
