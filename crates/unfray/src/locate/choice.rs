//! A reply that is one word, where the schema offers a choice of words.

use super::{Candidate, Outcome, Rank, Walk};
use crate::json::peek;
use crate::tape::Tag;
use crate::text::Step;
use crate::{Format, Rule};

/// A longer line is no choice, which keeps the time linear.
const LONGEST: usize = 256;

impl Walk<'_, '_> {
    /// Takes the line at `at` for a candidate, if it fills its block and is one of the choices.
    pub(super) fn try_choice(&mut self, at: usize) -> Step<bool> {
        let input = self.input;
        let Some(guide) = self.search.guide else { return Ok(false) };
        let Some(choices) = guide.words.as_ref().filter(|_| !self.search.is_cut) else {
            return Ok(false);
        };
        let end = (at..at + LONGEST).find(|&end| input.is_line_end(end));
        let Some(end) = end else { return Ok(false) };
        let (line, next) = (&input.text[at..end], peek::past_space(input, end));
        let fills_block = input.is_end(next) || peek::is_fence(input, next);
        input.settled()?;
        let is_choice = |word: &str| !word.is_empty() && choices.find(word).is_some();
        let plain = line.trim_matches(['*', '`', '\'', '.', ' ']);
        let word = [line.trim_end(), plain].into_iter().find(|word| is_choice(word));
        let Some(word) = word.filter(|_| fills_block) else { return Ok(false) };
        let start = word.as_ptr().addr() - input.text.as_ptr().addr();
        let span = start..start + word.len();
        let mut candidate = Candidate::begin(self.tape, start, Format::Json, Rank::Fragment);
        let mark = self.tape.mark();
        self.tape.repair(Rule::BareString, span.clone());
        self.tape.push(Tag::String, span.clone(), span.clone());
        candidate.finish(input.text, self.tape, mark, span.end, Outcome::Whole);
        self.locator.candidates.push(candidate);
        self.locator.pos = end;
        Ok(true)
    }
}
