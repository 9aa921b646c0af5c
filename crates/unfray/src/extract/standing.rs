//! How much each of several candidates counts, given the others and the prose around it.

use super::choose::Choice;
use super::decoy;
use crate::locate::{Outcome, Rank};
use crate::tape::Tape;
use crate::{Format, Rule, Value};

/// How many candidates back one is compared with, which keeps the time linear.
pub(super) const NEARBY: usize = 8;

impl Choice<'_, '_> {
    /// Each candidate's rank as it counts here; `None` for a blank template.
    pub(super) fn standings(&self, tape: &Tape) -> Vec<Option<Rank>> {
        let count = self.locator.candidates.len();
        let is_real = |&index: &usize| {
            self.candidate(index).rank > Rank::Fragment && !self.is_blank(tape, index)
        };
        let last_example = (0..count).rfind(is_real).filter(|&real| self.is_example(real));
        let standing = |index| {
            // After an example, empty fields are an answer, unless they are brought in as an example too.
            let answers_example =
                || last_example.is_some_and(|example| example < index) && !self.is_example(index);
            (!self.is_blank(tape, index) || answers_example()).then(|| self.rank(tape, index))
        };
        (0..count).map(standing).collect()
    }

    fn rank(&self, tape: &Tape, index: usize) -> Rank {
        let candidate = self.candidate(index);
        let is_elided =
            candidate.inline && index > 0 && matches!(candidate.outcome, Outcome::LeftOut(_));
        let follows_example = || index > 0 && self.is_example(index - 1);
        let next = self.locator.candidates.get(index + 1);
        match candidate.rank {
            _ if is_elided || self.repeats_earlier(tape, index) => Rank::Fragment,
            _ if self.explains_earlier(tape, index) => Rank::Fragment,
            _ if self.is_about_something_else(tape, index) && !follows_example() => Rank::Fragment,
            // With a schema, a fence gives no advantage.
            rank if self.wanted.is_some() => rank.min(Rank::Bare),
            // Nor does it to an example, over what comes after.
            Rank::Fenced
                if next.is_some_and(|next| next.rank == Rank::Bare)
                    && self.is_example(index)
                    && !self.is_example(index + 1) =>
            {
                Rank::Bare
            }
            rank => rank,
        }
    }

    /// Whether the sentence before the candidate at `index` has one of `signs`.
    pub(super) fn is_introduced_by(&self, index: usize, signs: &[&[&str]]) -> bool {
        let from = index.checked_sub(1).map_or(0, |previous| self.candidate(previous).span.end);
        let lead = self.reply.get(from..self.candidate(index).span.start).unwrap_or_default();
        let sentence = decoy::introduction(lead);
        signs.iter().copied().flatten().any(|sign| sentence.contains(sign))
    }

    pub(super) fn is_example(&self, index: usize) -> bool {
        self.is_introduced_by(index, &[decoy::EXAMPLE, decoy::LIKENESS])
    }

    /// Whether it is lines that go through the fields of the fenced answer before it.
    fn explains_earlier(&self, tape: &Tape, index: usize) -> bool {
        let candidate = self.candidate(index);
        let has_bold_keys =
            || tape.repairs[candidate.repairs.clone()].iter().any(|it| it.rule() == Rule::BoldKey);
        (candidate.format, candidate.rank) == (Format::Yaml, Rank::Bare)
            && index > 0
            && self.candidate(index - 1).rank == Rank::Fenced
            && !self.is_example(index - 1)
            && (has_bold_keys() || self.is_introduced_by(index, &[decoy::EXPLANATION]))
    }

    fn value<'t>(&'t self, tape: &'t Tape, index: usize) -> Value<'t> {
        tape.value(self.reply, self.candidate(index).root)
    }

    pub(super) fn is_blank(&self, tape: &Tape, index: usize) -> bool {
        let value = self.value(tape, index);
        match self.candidate(index).outcome {
            Outcome::Whole => decoy::is_blank_template(value),
            Outcome::LeftOut(_) => {
                decoy::is_blank_template(value) || value.all_leaves(&mut |_| false)
            }
            Outcome::Cut | Outcome::Broken(_) => false,
        }
    }

    /// Whether one of the last few candidates only quotes, within a sentence, a piece of one before it.
    fn repeats_earlier(&self, tape: &Tape, index: usize) -> bool {
        let is_whole =
            |earlier| decoy::is_excerpt(self.value(tape, index), self.value(tape, earlier));
        self.candidate(index).inline
            && index + NEARBY >= self.locator.candidates.len()
            && (index.saturating_sub(NEARBY)..index).any(is_whole)
    }

    /// Whether it has none of the schema's keys, and does not wrap something that has.
    fn is_about_something_else(&self, tape: &Tape, index: usize) -> bool {
        let value = self.value(tape, index);
        self.wanted.is_some_and(|wanted| {
            let is_wrapper = value.len() == 1
                && value.members().any(|(_, inner)| wanted.guide.is_filled_by(inner));
            wanted.guide.is_foreign(value) && !is_wrapper
        })
    }
}
