//! Tells a continuation that repeats the text from a text that really repeats itself.

mod lines;
mod phrase;

use memchr::memmem;

use super::json::Twins;
use super::overlap::{self, Overlap, solid};
use super::{Cut, Splice, flaws, json, json_walk, restart, yaml};
use crate::merge::outline::{Body, Item, heading_level};
use crate::merge::{Rule, words};

/// An overlap of this many bytes is long: it does not come about by chance.
pub const LONG: usize = 20;

/// What an overlap shows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// The model repeated itself.
    Repeat,
    /// The text really goes so.
    Real,
    /// Either may be.
    Doubt,
}

impl Verdict {
    pub fn repeat_if(evident: bool) -> Self {
        if evident { Self::Repeat } else { Self::Doubt }
    }
}

/// The join that drops a repeat of the text's end, or a doubtful plain one.
pub fn find<'n>(cut: &Cut, next: &'n str) -> Option<Splice<'n>> {
    let mut doubt = None;
    for overlap in overlap::find(cut.content(), next) {
        let candidate = Candidate::new(cut, next, overlap);
        match candidate.verdict() {
            Verdict::Repeat => match json::twins(cut, next, candidate.overlap.start) {
                Some(Twins::Likely) => doubt = Some(cut.doubt(next)),
                twins => return Some(candidate.splice().doubtful_if(twins.is_some())),
            },
            Verdict::Doubt => doubt = Some(cut.doubt(next)),
            Verdict::Real => {}
        }
    }
    restart::repeats_marks(cut, next).then(|| cut.restart(cut.line_start(), next)).or(doubt)
}

/// As [`find`], without the doubtful plain join.
pub fn evident<'n>(cut: &Cut, next: &'n str) -> Option<Splice<'n>> {
    find(cut, next).filter(|splice| !splice.is_undecided())
}

/// Whether `next` starts with a repeat of the text's end.
pub fn is_found(cut: &Cut, next: &str) -> bool {
    evident(cut, next).is_some()
}

/// An overlap in its surroundings.
struct Candidate<'a, 'n> {
    cut: &'a Cut<'a>,
    next: &'n str,
    overlap: Overlap,
    /// The overlap as the text has it.
    piece: &'a str,
    /// What precedes it on its line.
    before: &'a str,
    /// The whitespace before and after it in the chunk.
    lead: &'n str,
    after: &'n str,
}

impl<'a, 'n> Candidate<'a, 'n> {
    fn new(cut: &'a Cut<'a>, next: &'n str, overlap: Overlap) -> Self {
        Self {
            cut,
            next,
            piece: &cut.content()[overlap.start..],
            before: words::last_line(&cut.text[..overlap.start]),
            lead: words::leading_space(next),
            after: words::leading_space(&next[overlap.len..]),
            overlap,
        }
    }

    fn rest(&self) -> &'n str {
        &self.next[self.overlap.len..]
    }

    fn ends_chunk(&self) -> bool {
        self.after.len() == self.rest().len()
    }

    fn starts_line(&self) -> bool {
        self.before.trim_ascii().is_empty()
    }

    fn same_indent(&self) -> bool {
        words::last_line(self.lead) == self.before
    }

    /// Whether the two copies have the same whitespace inside them.
    fn is_exact(&self) -> bool {
        self.piece == &self.next[self.lead.len()..self.overlap.len]
    }

    /// Whether the overlap is whole lines in both the text and the chunk.
    fn is_whole_lines(&self) -> bool {
        let ended = !self.cut.mid_line() || self.lead.contains('\n');
        self.starts_line() && ended && (self.after.contains('\n') || self.ends_chunk())
    }

    fn splice(&self) -> Splice<'n> {
        let Self { cut, next, overlap, .. } = self;
        let is_restart = self.starts_line() && cut.mid_line();
        let is_all = cut.text[..overlap.start].trim_ascii_end().is_empty();
        let rule = match (is_all, is_restart) {
            (true, _) => Rule::FullRestart,
            (_, true) => Rule::Restart,
            _ => Rule::RepeatedTail,
        };
        if is_restart && !self.is_exact() {
            return cut.restart(overlap.start, next).by(rule);
        } else if self.ends_chunk() && self.after.len() <= cut.gap().len() {
            return cut.plain("").by(rule);
        }
        let same = words::shared(cut.gap(), self.after).len();
        Splice::new(cut.end + same, &self.rest()[same..], rule)
    }

    fn verdict(&self) -> Verdict {
        let Self { cut, next, .. } = self;
        let size = self.overlap.size;
        let is_json = matches!(&cut.outline.body, Body::Json(_));
        let spacing_matters = !is_json || cut.outline.in_quotes();
        if (spacing_matters && !self.spacing_agrees())
            || self.is_line_that_recurs()
            || self.reopens_outer()
        {
            return Verdict::Real;
        }
        let gap = if cut.loose { "" } else { cut.gap() };
        match (flaws(cut, gap, next), flaws(cut, "", self.rest())) {
            (Some(plain), Some(merged)) if merged < plain && (merged == 0 || size >= 4) => {
                return Verdict::Repeat;
            }
            (Some(plain), Some(merged)) if plain < merged && (is_json || size < 2 * LONG) => {
                return Verdict::Real;
            }
            _ => {}
        }
        let restarts_line = self.starts_line()
            && cut.may_be_cut()
            && !self.piece.contains('\n')
            && !self.is_whole_lines();
        if self.has_precedent(restarts_line) {
            Verdict::Real
        } else if restarts_line && !self.is_first_words() {
            self.on_line_start()
        } else if is_closers(self.piece) {
            // Each closer lies further out than the last, so several at the same depths are a repeat.
            let is_indented = self.piece.contains("\n ") || self.piece.contains("\n\t");
            let is_outermost = cut.primed
                && self.starts_line()
                && self.same_indent()
                && cut
                    .lines_above()
                    .next()
                    .is_some_and(|above| words::indent(above) > self.before.len());
            if (is_indented && self.is_exact()) || is_outermost {
                Verdict::Repeat
            } else {
                Verdict::Real
            }
        } else if let Body::Json(scan) = &cut.outline.body
            && let Some(verdict) = json::on_items(cut, scan, self.overlap.start)
        {
            verdict
        } else if self.is_whole_lines() {
            self.on_whole_lines()
        } else {
            self.on_words()
        }
    }

    /// Whether the overlap only comes of an outer container that opens as the cut item does.
    fn reopens_outer(&self) -> bool {
        let Self { cut, next, overlap, .. } = self;
        match &cut.outline.body {
            Body::Json(scan) => json_walk::reopens_outer(cut, scan, next, overlap.start),
            Body::Yaml(parents) => {
                overlap.start >= cut.line_start()
                    && yaml::reopened_parent(cut, parents, next).is_some()
            }
            _ => false,
        }
    }

    /// Whether the two copies break their lines and words at the same places.
    fn spacing_agrees(&self) -> bool {
        let (cut, count) = (self.cut, words::count(words::head(self.piece, 256)));
        let is_line = self.starts_line() && !self.piece.contains('\n');
        let is_loose = cut.loose && (is_line || count >= 4) && heading_level(cut.line()).is_none();
        let stops_short = !self.ends_chunk() && !is_loose;
        if stops_short && !cut.mid_line() && !self.after.contains('\n') {
            // The next line may well be this one with more to it.
            let mid_word = self.piece.ends_with(char::is_alphabetic)
                && self.rest().starts_with(char::is_alphabetic);
            return if is_line {
                mid_word && count >= 3 && !cut.outline.in_code()
            } else {
                count >= 8
            };
        }
        let line_begins = self.lead.contains('\n') && !self.starts_line();
        let word_goes_on = stops_short && !cut.gap().is_empty() && self.after.is_empty();
        // Only a row or a line of code is padded anew.
        let is_respaced = !self.is_exact() && !self.starts_line();
        count >= if line_begins { 8 } else { 4 * usize::from(word_goes_on || is_respaced) }
    }

    /// Whether the overlap is one line, and the lines around it have it twice running already.
    fn is_line_that_recurs(&self) -> bool {
        let ends_line = self.after.contains('\n') || self.ends_chunk();
        if !self.starts_line() || !ends_line || self.piece.contains('\n') {
            return false;
        }
        let gist = words::gist(words::head(self.piece, words::LINE));
        let is_same =
            |line: &str| line.len().abs_diff(self.piece.len()) < 64 && words::gist(line) == gist;
        let above = [true].into_iter().chain(self.cut.lines_above().map(is_same));
        let below = words::head(self.next, words::LINE).lines().map(is_same);
        let same: Vec<_> = above.chain([false]).chain(below).collect();
        !gist.is_empty() && same.windows(2).any(|pair| pair == [true, true])
    }

    /// Whether the text says the overlap twice running somewhere else too.
    fn has_precedent(&self, restarts_line: bool) -> bool {
        let Overlap { size, run_on, .. } = self.overlap;
        // A short piece recurs by chance, so at a line's start only a whole run counts.
        if restarts_line && size < LONG {
            return size > 3 && run_on >= size && self.rest().trim_start().starts_with(self.piece);
        } else if self.is_whole_lines() && !self.piece.contains('\n') {
            return false;
        } else if run_on >= size || size > words::LINE / 4 {
            return run_on >= size;
        }
        let nearby = [words::tail(self.cut.text, words::LINE), words::head(self.next, words::LINE)];
        let is_phrase = !restarts_line
            && words::count(self.piece) >= 3
            && self.piece.contains(char::is_alphabetic);
        let reduce = |text: &str| match is_phrase {
            true => words::gist(text).into_bytes(),
            false => solid(text).collect(),
        };
        let twice = reduce(self.piece).repeat(2);
        nearby.into_iter().any(|text| memmem::find(&reduce(text), &twice).is_some())
    }

    /// Whether the overlap is the first words of a reply in prose, where no limit cuts it.
    fn is_first_words(&self) -> bool {
        self.overlap.start == 0
            && !self.cut.in_code_or_data()
            && self.piece.starts_with(words::in_word)
            && Item::parse(self.piece).is_none()
    }
}

/// Whether `piece` only closes things, as nested code does line after line.
pub fn is_closers(piece: &str) -> bool {
    words::head(piece, 1024).split_ascii_whitespace().all(|word| {
        let is_tags = word.starts_with("</") && word.ends_with('>');
        let bare = word.trim_matches([')', ']', '}', ';', ',']);
        is_tags || matches!(bare, "" | "end" | "fi" | "done" | "esac" | "#endif" | "endif" | "END")
    })
}
