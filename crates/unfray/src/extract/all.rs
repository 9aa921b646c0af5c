//! The option `all`: a list of every answer.

use std::ops::Range;

use super::Report;
use super::choose::{Choice, Tried};
use super::verdict::Verdict;
use crate::Result;
use crate::error::Fault;
use crate::locate::{Outcome, Rank};
use crate::schema::shape::types;
use crate::tape::{Tag, Tape};

impl<'a> Choice<'_, 'a> {
    /// The list, and why it is not whole if it is not.
    pub(super) fn report_all(&self, tape: &Tape) -> Result<(Report<'a>, Option<Box<Fault>>)> {
        let answers = self.every_answer(tape)?;
        let (first, last) =
            (self.candidate(answers[0].0), self.candidate(answers[answers.len() - 1].0));
        let span = first.span.start..last.span.end;
        let list = self
            .list_of(tape, &answers, span.clone())
            .map_err(|fault| fault.to_error(self.reply))?;
        let lack = answers.iter().find_map(|(index, _)| self.lack(tape, self.candidate(*index)));
        Ok((self.new_report(list, 0, span, last.format), lack))
    }

    fn every_answer(&self, tape: &Tape) -> Result<Vec<(usize, Verdict)>> {
        let standings = self.standings(tape);
        let least = standings.iter().max().copied().flatten().min(Some(Rank::Bare));
        let (mut answers, mut failed) = (Vec::new(), None);
        for (index, candidate) in self.locator.candidates.iter().enumerate() {
            if standings[index] < least
                && !(matches!(candidate.outcome, Outcome::Cut) && candidate.rank > Rank::Fragment)
            {
                continue;
            }
            let value = tape.value(self.reply, candidate.root);
            let is_split = candidate.row > 1
                && self.wanted.is_none_or(|wanted| !wanted.guide.allows(types::ARRAY));
            let parts = value.items().filter(|_| is_split).chain((!is_split).then_some(value));
            for part in parts {
                match (Tried { index, result: self.try_value(tape, candidate, part.index()) }) {
                    Tried { result: Ok(verdict), .. } if verdict.accepted => {
                        answers.push((index, verdict))
                    }
                    tried if self.is_foreign(tape, &tried) => failed = Some(tried),
                    tried => return Err(self.refusal(tape, tried)),
                }
            }
        }
        if answers.is_empty() {
            return Err(
                failed.map_or_else(|| self.nothing_found(), |tried| self.refusal(tape, tried))
            );
        }
        Ok(answers)
    }

    fn list_of(
        &self,
        tape: &Tape,
        answers: &[(usize, Verdict)],
        span: Range<usize>,
    ) -> Result<Tape, Box<Fault>> {
        let mut list = Tape::default();
        list.open(Tag::Array, span.start)?;
        for (index, verdict) in answers {
            list.copy(verdict.value(self.reply, tape));
            list.repairs
                .extend(&tape.repairs[self.repairs_of(tape, self.candidate(*index), verdict)]);
            list.repairs.extend(verdict.fits());
        }
        list.close(self.reply, span.end)?;
        Ok(list)
    }
}
