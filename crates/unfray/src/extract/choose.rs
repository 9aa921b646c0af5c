//! Which candidate is the answer.

use std::borrow::Cow;
use std::ops::Range;

use super::spare::Lent;
use super::standing::NEARBY;
use super::verdict::{Verdict, strict_fault};
use super::{Extractor, FinishReason, Format, Report, decoy};
use crate::error::Fault;
use crate::locate::{Candidate, Locator, Outcome, Rank};
use crate::schema::Wanted;
use crate::schema::shape::types;
use crate::tape::{Tag, Tape};
use crate::{ErrorKind, Result, Rule, Value};

pub(super) struct Choice<'c, 'a> {
    pub extractor: &'c Extractor,
    pub wanted: Option<Wanted<'c>>,
    pub reply: &'a str,
    pub finish: FinishReason,
    pub locator: &'c Locator,
}

/// A candidate, by its index, and what became of it.
pub(super) struct Tried {
    pub index: usize,
    pub result: Result<Verdict, Box<Fault>>,
}

impl<'a> Choice<'_, 'a> {
    pub fn report(&self, tape: Tape) -> Result<Report<'a>> {
        let (mut report, lack) =
            if self.extractor.all { self.report_all(&tape)? } else { self.report_one(tape)? };
        let repairs = &mut report.tape.0.repairs;
        if !repairs.is_sorted() {
            repairs.sort_unstable();
        }
        match lack {
            Some(lack) if !self.extractor.partial => {
                Err(lack.to_error(self.reply).with_partial(report.value()))
            }
            _ => Ok(Report { complete: lack.is_none(), ..report }),
        }
    }

    /// The answer, and why it is not whole if it is not.
    fn report_one(&self, mut tape: Tape) -> Result<(Report<'a>, Option<Box<Fault>>)> {
        let (index, verdict) = self.answer(&tape)?;
        let candidate = self.candidate(index);
        let (lack, kept) =
            (self.lack(&tape, candidate), self.repairs_of(&tape, candidate, &verdict));
        tape.repairs.truncate(kept.end);
        tape.repairs.drain(..kept.start);
        let is_picked = verdict.root != candidate.root;
        let span = if is_picked { tape.nodes[verdict.root].span() } else { candidate.span.clone() };
        let (tape, root) = match verdict.fitted {
            Some(mut fitted) => {
                fitted.repairs.append(&mut tape.repairs);
                (*fitted, 0)
            }
            None => (tape, verdict.root),
        };
        Ok((self.new_report(tape, root, span, candidate.format), lack))
    }

    pub(super) fn new_report(
        &self,
        tape: Tape,
        root: usize,
        span: Range<usize>,
        format: Format,
    ) -> Report<'a> {
        Report {
            reply: Cow::Borrowed(self.reply),
            tape: Lent(tape),
            root,
            span,
            format,
            complete: true,
        }
    }

    pub(super) fn candidate(&self, index: usize) -> &Candidate {
        &self.locator.candidates[index]
    }

    /// The candidate's repairs; of a row from which one value was picked, that value's alone.
    pub(super) fn repairs_of(
        &self,
        tape: &Tape,
        candidate: &Candidate,
        verdict: &Verdict,
    ) -> Range<usize> {
        let (all, span) = (candidate.repairs.clone(), tape.nodes[verdict.root].span());
        if verdict.root == candidate.root {
            return all;
        }
        let repairs = &tape.repairs[all.clone()];
        let before = repairs.partition_point(|repair| {
            repair.span().start < span.start
                || repair.rule() == Rule::ValuesInARow && repair.span().end <= span.start
        });
        let through = repairs.partition_point(|repair| repair.span().start < span.end);
        all.start + before..all.start + through.max(before)
    }

    /// What shows that `candidate` is not whole.
    pub(super) fn lack(&self, tape: &Tape, candidate: &Candidate) -> Option<Box<Fault>> {
        let end = self.reply.len();
        let (span, what) = match &candidate.outcome {
            Outcome::LeftOut(span) => (span.clone(), "the model left data out; write it in full"),
            Outcome::Cut => (end..end, "the reply ends before the data does"),
            _ if self.finish == FinishReason::Length
                && candidate.span.end == end
                && tape.value(self.reply, candidate.root).is_number() =>
            {
                (end..end, "the reply was cut, perhaps within this number")
            }
            _ => return None,
        };
        Some(Fault::new(ErrorKind::Truncated, span, what))
    }

    fn answer(&self, tape: &Tape) -> Result<(usize, Verdict)> {
        let count = self.locator.candidates.len();
        let standings = if count > 1 { self.standings(tape) } else { Vec::new() };
        let standing = |index: usize| standings.get(index).copied().unwrap_or(Some(Rank::Bare));
        // A reply that is cut in a later value had not given its answer yet.
        let last_is_cut = self.locator.candidates.last().is_some_and(|last| {
            matches!(last.outcome, Outcome::Cut)
                && (last.rank > Rank::Fragment || self.finish == FinishReason::Length)
        });
        if count > 0 && self.locator.awaits_data(self.reply) && self.finish != FinishReason::Stop {
            return Err(self.nothing_found());
        }
        let levels = [Some(Rank::Fenced), Some(Rank::Bare), Some(Rank::Fragment), None];
        let order = levels
            .into_iter()
            .flat_map(|level| (0..count).rev().filter(move |&index| standing(index) == level));
        let mut failed: Option<Tried> = None;
        for index in last_is_cut.then(|| count - 1).into_iter().chain(order) {
            let tried = Tried { index, result: self.try_candidate(tape, index) };
            // Once a real candidate has failed, neither an example nor a lesser one may stand in for it.
            if let Some(earlier) = &failed
                && (standing(index) < standing(earlier.index)
                    && standing(index) < Some(Rank::Bare)
                    && !self.is_foreign(tape, earlier)
                    || index < earlier.index && self.is_example(index))
            {
                break;
            }
            match tried.result {
                Ok(verdict)
                    if verdict.accepted && cfg!(feature = "fit") && self.wanted.is_some() =>
                {
                    return self.confirm(tape, &standings, index, verdict);
                }
                Ok(verdict) if verdict.accepted => return Ok((index, verdict)),
                _ if self.is_meant(tape, &tried) => return Err(self.refusal(tape, tried)),
                _ => {
                    failed = failed
                        .filter(|earlier| {
                            !self.is_foreign(tape, earlier) || self.is_foreign(tape, &tried)
                        })
                        .or(Some(tried))
                }
            }
        }
        Err(failed.map_or_else(|| self.nothing_found(), |tried| self.refusal(tape, tried)))
    }

    pub(super) fn try_candidate(&self, tape: &Tape, index: usize) -> Result<Verdict, Box<Fault>> {
        let candidate = self.candidate(index);
        let wants_one = self.wanted.is_some_and(|wanted| !wanted.guide.allows(types::ARRAY));
        let row = tape.value(self.reply, candidate.root);
        if candidate.row == 1 || !wants_one {
            return self.try_value(tape, candidate, candidate.root);
        } else if let (Outcome::Cut | Outcome::Broken(_), Some(last)) =
            (&candidate.outcome, row.items().last())
        {
            return self.try_value(tape, candidate, last.index());
        }
        let mut best: Option<Verdict> = None;
        for item in row.items() {
            let verdict = self.try_value(tape, candidate, item.index())?;
            let is_answer = |verdict: &Verdict| {
                let value = verdict.value(self.reply, tape);
                self.wanted.is_some_and(|wanted| wanted.guide.is_filled_by(value))
                    && !decoy::is_blank_template(value)
            };
            match &best {
                Some(earlier)
                    if is_answer(earlier)
                        && is_answer(&verdict)
                        && earlier.value(self.reply, tape) != verdict.value(self.reply, tape) =>
                {
                    return Err(Fault::invalid(
                        item.span(),
                        "wanted one object, found several different ones in a row",
                    ));
                }
                Some(earlier)
                    if !is_answer(&verdict) && (is_answer(earlier) || earlier.accepted) => {}
                _ => best = Some(verdict),
            }
        }
        best.map_or_else(|| self.try_value(tape, candidate, candidate.root), Ok)
    }

    pub(super) fn try_value(
        &self,
        tape: &Tape,
        candidate: &Candidate,
        root: usize,
    ) -> Result<Verdict, Box<Fault>> {
        let strict = self.extractor.strict;
        let is_whole = match &candidate.outcome {
            Outcome::Broken(fault) => return Err(fault.clone()),
            outcome => matches!(outcome, Outcome::Whole),
        };
        if let Some(fault) =
            strict.then(|| strict_fault(&tape.repairs[candidate.repairs.clone()])).flatten()
        {
            return Err(fault);
        }
        let mut verdict =
            Verdict::on(self.reply, tape.value(self.reply, root), self.wanted, strict)?;
        verdict.accepted &= strict || !self.is_stranger(verdict.value(self.reply, tape));
        // What is not whole cannot be validated; it goes on to be refused as truncated.
        let is_foreign = || {
            self.wanted
                .is_some_and(|wanted| wanted.guide.is_foreign(verdict.value(self.reply, tape)))
        };
        verdict.accepted |= !is_whole
            && (matches!(candidate.outcome, Outcome::Cut)
                || self.locator.candidates.len() == 1
                || !is_foreign());
        Ok(verdict)
    }

    /// Whether `value` has keys, but none that the schema names. Where all of those are optional it
    /// would pass for an answer with nothing in it.
    pub(super) fn is_stranger(&self, value: Value<'_>) -> bool {
        self.wanted.is_some_and(|Wanted { guide, .. }| {
            value.tag() == Tag::Object
                && guide.is_foreign(value)
                && !value.is_empty()
                && guide.alternatives(types::OBJECT).all(|it| !it.is_open && it.has_keys())
        })
    }

    /// Whether a failed candidate is about something other than the schema.
    pub(super) fn is_foreign(&self, tape: &Tape, tried: &Tried) -> bool {
        let value = match &tried.result {
            Ok(verdict) => verdict.value(self.reply, tape),
            Err(_) => tape.value(self.reply, self.candidate(tried.index).root),
        };
        let is_read = tried.result.is_ok() || !value.is_empty();
        self.wanted.is_some_and(|Wanted { guide, .. }| {
            is_read
                && (guide.is_foreign(value)
                    || tried.result.is_ok() && !guide.allows_tag(value.tag()))
        })
    }

    /// Whether a failed candidate is the model's answer, so that no earlier one may take its place.
    fn is_meant(&self, tape: &Tape, tried: &Tried) -> bool {
        let candidate = self.candidate(tried.index);
        match (&tried.result, self.wanted) {
            (Ok(verdict), Some(wanted)) => {
                wanted.guide.is_filled_by(verdict.value(self.reply, tape))
            }
            _ => {
                let has_fenced_rival = || {
                    self.locator.candidates[..tried.index]
                        .iter()
                        .rev()
                        .take(NEARBY)
                        .any(|earlier| earlier.rank == Rank::Fenced)
                };
                !(self.is_foreign(tape, tried) || candidate.inline && has_fenced_rival())
            }
        }
    }
}
