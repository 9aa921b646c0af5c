//! What a stream asks of the locator between two pieces.

use super::opener::Trust;
use super::{Candidate, Locator, State};
use crate::schema::shape::Guide;
use crate::tape::Tape;

impl Locator {
    /// The candidate being read, unless it may still turn out to be prose.
    pub fn reading(&self) -> Option<&Candidate> {
        match &self.state {
            State::Json(reading) if reading.trust == Trust::Committed => Some(&reading.candidate),
            State::Yaml(reading) => Some(&reading.candidate),
            _ => None,
        }
    }

    /// How far reading has come; all from here on is read again after a wait.
    pub fn resumes_at(&self) -> usize {
        match &self.state {
            State::Json(reading) => reading.parser.resumes_at(),
            State::Yaml(reading) => reading.reader.resumes_at(),
            _ => self.pos,
        }
    }

    /// Whether the tape's last node is a key.
    pub fn owes_value(&self, tape: &Tape) -> bool {
        // A mapping whose first key was refused is still empty.
        tape.in_object()
            && !tape.top_is_empty()
            && match &self.state {
                State::Json(reading) => reading.parser.awaits_value(),
                State::Yaml(reading) => reading.reader.awaits_value(),
                _ => false,
            }
    }

    /// Whether the tape's last node is a string that a `+` is adding to.
    pub fn may_extend_last(&self) -> bool {
        matches!(&self.state, State::Json(reading) if reading.parser.is_joining_strings())
    }

    /// Where the string value that is still arriving starts.
    pub fn arriving_string(&self, text: &str, guide: Option<Guide<'_>>) -> Option<usize> {
        match &self.state {
            State::Json(reading) => reading.parser.arriving_string(),
            State::Yaml(reading) => reading.reader.arriving_string(text, guide),
            _ => None,
        }
    }

    /// Appends to `tape.arriving` what is now certain of that string past `from`. Gives how far that is.
    pub fn decode_arriving(&self, text: &str, start: usize, from: usize, tape: &mut Tape) -> usize {
        match &self.state {
            State::Json(reading) => reading.parser.decode_arriving(text, from, tape),
            State::Yaml(reading) => reading.reader.decode_arriving(text, start, from, tape),
            _ => from,
        }
    }
}
