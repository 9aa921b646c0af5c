//! A second look at the last candidate that satisfies the schema.

use super::choose::Choice;
use super::decoy;
use super::standing::NEARBY;
use super::verdict::Verdict;
use crate::error::Fault;
use crate::locate::{Outcome, Rank};
use crate::tape::Tape;
use crate::{ErrorKind, Result};

impl Choice<'_, '_> {
    /// The answer: the candidate at `index`, unless it is an example or one item of several.
    pub(super) fn confirm(
        &self,
        tape: &Tape,
        standings: &[Option<Rank>],
        index: usize,
        verdict: Verdict,
    ) -> Result<(usize, Verdict)> {
        let candidate = self.candidate(index);
        let refuse =
            |kind, what| Err(Fault::new(kind, candidate.span.clone(), what).to_error(self.reply));
        let is_whole = matches!(candidate.outcome, Outcome::Whole);
        if is_whole
            && candidate.span.start > 0
            && self.is_blank(tape, index)
            && self.is_example(index)
        {
            return refuse(
                ErrorKind::NotFound,
                "the reply shows the form of the data, but does not fill it in",
            );
        }
        if is_whole
            && index > 0
            && self.is_introduced_by(index, &[decoy::EXAMPLE])
            && let Some(answer) = self.rivals(tape, standings, index).find(|(_, it)| it.accepted)
        {
            return self.confirm(tape, standings, answer.0, answer.1);
        } else if !verdict.is_listed() {
            return Ok((index, verdict));
        }
        let item = verdict.value(self.reply, tape).at(0);
        let holds_item =
            |rival: &Verdict| rival.value(self.reply, tape).items().any(|it| Some(it) == item);
        // The same object given twice is one item.
        let mut rivals = self.rivals(tape, standings, index);
        match rivals
            .find(|(_, rival)| if rival.is_listed() { !holds_item(rival) } else { rival.accepted })
        {
            None => Ok((index, verdict)),
            Some((earlier, list)) if holds_item(&list) => Ok((earlier, list)),
            Some(_) => refuse(
                ErrorKind::Invalid,
                "wanted one list, found its items apart; put them all in one list",
            ),
        }
    }

    /// The last few candidates before `index` that are neither examples nor fragments, nearest first.
    fn rivals(
        &self,
        tape: &Tape,
        standings: &[Option<Rank>],
        index: usize,
    ) -> impl Iterator<Item = (usize, Verdict)> {
        let is_real = |&earlier: &usize| {
            standings[earlier] > Some(Rank::Fragment) && !self.is_example(earlier)
        };
        let earlier = (index.saturating_sub(NEARBY)..index).rev().filter(is_real);
        earlier.filter_map(|earlier| Some((earlier, self.try_candidate(tape, earlier).ok()?)))
    }
}
