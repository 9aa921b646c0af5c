//! One reply as it grows over its rounds.

use std::mem;

use super::view::View;
use crate::Result;
use crate::merge::{Format, Merged, Merger, Open};

#[derive(Clone, Debug)]
pub(super) struct Reply {
    merger: Merger,
    /// What may come first in this round, and is no news: a prefill that the server echoes, and
    /// then the white space that was trimmed off it.
    echo: String,
    trimmed: String,
    /// How much of `echo` has come.
    echoed: usize,
    /// The rounds that it has taken.
    pub rounds: usize,
    /// The most bytes that it has had after a round, without white space at its end.
    longest: usize,
}

impl Reply {
    pub fn new(format: Format) -> Self {
        let (echo, trimmed) = Default::default();
        Self { merger: Merger::new(format), echo, trimmed, echoed: 0, rounds: 0, longest: 0 }
    }

    /// The text of the rounds that have ended.
    pub fn text(&self) -> &str {
        self.merger.reply()
    }

    pub fn is_new(&self) -> bool {
        self.rounds == 0 && self.text().is_empty()
    }

    pub fn open(&mut self) -> Vec<Open> {
        self.merger.open()
    }

    /// The start of the model's next turn. Providers refuse or double white space at its end.
    pub fn prefill(&mut self) -> String {
        let text = self.merger.reply();
        let (prefill, trimmed) = text.split_at(text.trim_end().len());
        (self.echo, self.trimmed) = (prefill.into(), trimmed.into());
        prefill.into()
    }

    pub fn feed(&mut self, mut delta: &str, view: &mut View) -> Result<()> {
        if !self.echo.is_empty() {
            let awaited = &self.echo[self.echoed..];
            if awaited.len() > delta.len() && awaited.starts_with(delta) {
                self.echoed += delta.len();
                return Ok(());
            }
            let rest = delta.strip_prefix(awaited);
            let held = self.stop_awaiting_echo();
            match rest {
                Some(rest) => delta = rest,
                None => return self.feed(&(held + delta), view),
            }
        }
        let again = delta.chars().zip(self.trimmed.chars()).take_while(|(new, old)| new == old);
        let again = again.map(|(new, _)| new.len_utf8()).sum();
        self.trimmed.drain(..if again == delta.len() { again } else { self.trimmed.len() });
        let edit = self.merger.feed(&delta[again..])?;
        view.follow(&edit, self.text());
        Ok(())
    }

    /// Ends a round, and tells whether it added anything.
    pub fn end_round(&mut self, view: &mut View) -> Result<bool> {
        let held = self.stop_awaiting_echo();
        self.feed(&held, view)?;
        self.trimmed.clear();
        let edit = self.merger.end_chunk();
        view.settle(&edit, self.text());
        self.rounds += 1;
        // A fence that closes a block is no more of what the block held.
        let len = self.text().trim_end_matches(|c: char| c.is_whitespace() || c == '`').len();
        let grew = len > self.longest;
        self.longest = self.longest.max(len);
        Ok(grew)
    }

    pub fn finish(self, view: &mut View) -> Merged {
        let (edit, merged) = self.merger.finish();
        view.settle(&edit, merged.reply());
        merged
    }

    /// Gives the text that was held back because an echo might have begun with it.
    fn stop_awaiting_echo(&mut self) -> String {
        let mut held = mem::take(&mut self.echo);
        held.truncate(mem::take(&mut self.echoed));
        held
    }
}
