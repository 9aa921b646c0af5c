//! A stretch of the reply that was read as data.

use std::ops::Range;

use crate::error::Fault;
use crate::json::Ending;
use crate::tape::{Mark, Tag, Tape};
use crate::text::{Step, Stop};
use crate::{ErrorKind, Format, Rule};

/// How firmly the reply sets a candidate apart as its answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rank {
    /// Something that prose often holds by itself, such as `[1, 5]` or `{}` within a sentence.
    Fragment,
    Bare,
    /// In a fence or a tag.
    Fenced,
}

#[derive(Clone, Debug)]
pub(crate) enum Outcome {
    Whole,
    /// The model wrote a placeholder here instead of some data.
    LeftOut(Range<usize>),
    /// The reply ends inside it.
    Cut,
    Broken(Box<Fault>),
}

#[derive(Clone, Debug)]
pub(crate) struct Candidate {
    /// The node of its value, or of as much of that as was read.
    pub root: usize,
    pub span: Range<usize>,
    /// Its part of the tape's repairs.
    pub repairs: Range<usize>,
    pub format: Format,
    pub rank: Rank,
    pub outcome: Outcome,
    /// How many values stand in a row here. With more than one, the root is the list of them.
    pub row: usize,
    /// It shares its first line with prose.
    pub inline: bool,
}

impl Candidate {
    /// A candidate that starts at byte `start`, with its spare node for a row pushed to `tape`.
    pub(super) fn begin(tape: &mut Tape, start: usize, format: Format, rank: Rank) -> Self {
        tape.push(Tag::Null, 0..0, start..start);
        let (root, repairs) = (tape.nodes.len(), tape.repairs.len());
        Self {
            root,
            span: start..start,
            repairs: repairs..repairs,
            format,
            rank,
            outcome: Outcome::Whole,
            row: 1,
            inline: false,
        }
    }

    /// Undoes [`Self::begin`] and all that was read since `mark`, for text that was prose after all.
    pub(super) fn discard(tape: &mut Tape, mark: Mark) {
        tape.roll_back(mark);
        tape.nodes.pop();
    }

    /// Whether nothing follows it on `tape`, so that the next value can join it in a row.
    pub(super) fn is_last_on(&self, tape: &Tape) -> bool {
        self.root + tape.nodes[self.root].size() == tape.nodes.len()
    }

    /// Makes this a list, or a longer one, that the next value on `tape` will join.
    pub(super) fn extend_row(&mut self, tape: &mut Tape, at: usize) {
        self.root -= usize::from(self.row == 1);
        self.row += 1;
        tape.gather(self.root, None, self.span.clone());
        tape.repair(Rule::ValuesInARow, self.span.end..at);
    }

    /// Ends the candidate at byte `end`. Its last value started at `mark`, and may be unfinished.
    pub(super) fn finish(
        &mut self,
        text: &str,
        tape: &mut Tape,
        mark: Mark,
        end: usize,
        mut outcome: Outcome,
    ) {
        if let Err(fault) = tape.close_all(text, end) {
            tape.roll_back(mark);
            tape.note_rearranged(0);
            outcome =
                if let Outcome::Broken(_) = outcome { outcome } else { Outcome::Broken(fault) };
        }
        // Reading may go on from within a broken value, and the list must stay in the reply's order.
        if let Outcome::Broken(_) = outcome {
            tape.repairs.truncate(mark.repairs);
        }
        let has_value = tape.nodes.len() > mark.nodes;
        self.span.end = end;
        self.repairs.end = tape.repairs.len();
        if self.row > 1 {
            tape.gather(self.root, Some(self.row - usize::from(!has_value)), self.span.clone());
        } else if !has_value {
            tape.push(Tag::Null, 0..0, self.span.clone());
        }
        if !matches!(outcome, Outcome::Whole) {
            self.outcome = outcome;
        }
    }
}

/// Runs a reader to its value's end or its fault. The fault is `held`, since the search for the end
/// of a broken value may have to wait for more text. A limit ends the whole search.
#[inline]
pub(super) fn read_on(
    held: &mut Option<Box<Fault>>,
    run: impl FnOnce() -> Step<Ending>,
) -> Step<Result<Ending, Box<Fault>>> {
    match held.take().map_or_else(run, |fault| Err(fault.into())) {
        Err(Stop::Fault(fault)) if fault.kind != ErrorKind::Limit => {
            Ok(Err(held.insert(fault).clone()))
        }
        ending => ending.map(Ok),
    }
}
