//! What a watcher is shown: one text, and one value, across all rounds.

use std::mem;

use crate::merge::Edit;
use crate::{Extractor, Stream, Value};

/// A change to what a stream shows.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Update<'a> {
    /// All of the text so far.
    pub text: &'a str,
    /// How many of its bytes were shown before and still stand.
    pub kept: usize,
    /// Whether a restart or a re-ask took back something that was shown.
    pub reset: bool,
    /// Whether data is wanted.
    pub is_data: bool,
    /// The data so far: repaired, but not yet fitted or validated.
    pub value: Option<Value<'a>>,
}

impl<'a> Update<'a> {
    /// What to add to the text that was shown; after a reset, what to show in its place.
    pub fn delta(&self) -> &'a str {
        if self.reset { self.text } else { &self.text[self.kept..] }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct View {
    is_watched: bool,
    text: String,
    /// How much of the text the watcher has seen, and whether they saw more that is now gone.
    seen: usize,
    reset: bool,
    /// Whether the round in progress has been joined to the text, and so only adds to it.
    is_joined: bool,
    data: Option<(Extractor, Stream)>,
}

impl View {
    pub fn watched(extractor: Option<Extractor>) -> Self {
        let data = extractor.map(|extractor| (extractor.clone(), extractor.stream()));
        Self { is_watched: true, data, ..Self::default() }
    }

    /// Follows the merger within a round.
    pub fn follow(&mut self, edit: &Edit, reply: &str) {
        if self.data.is_none() {
            self.apply(edit);
        } else if reply.len() != self.text.len() {
            // The merger's edits show only what it takes for the data, and that is the extractor's choice.
            self.copy(reply);
            self.is_joined = true;
        }
    }

    /// Follows it at the end of a round, where the seam may be judged anew.
    pub fn settle(&mut self, edit: &Edit, reply: &str) {
        self.is_joined = false;
        if self.data.is_none() { self.apply(edit) } else { self.copy(reply) }
    }

    pub fn truncate(&mut self, len: usize) {
        self.reset |= len < self.seen;
        self.seen = self.seen.min(len);
        self.text.truncate(len);
    }

    pub fn update(&mut self) -> Option<Update<'_>> {
        let kept = mem::replace(&mut self.seen, self.text.len());
        let (text, reset, is_data) = (&*self.text, mem::take(&mut self.reset), self.data.is_some());
        let mut update = Update { text, kept, reset, is_data, value: None };
        if !reset && kept == text.len() {
            return None;
        }
        if let Some((extractor, stream)) = &mut self.data {
            if reset {
                *stream = extractor.stream();
            }
            // The whole reply is read again at its end, which reports any limit.
            _ = stream.feed(update.delta());
            update.value = stream.value();
        }
        Some(update)
    }

    pub fn stream(&mut self) -> Option<&mut Stream> {
        self.data.as_mut().map(|(_, stream)| stream)
    }

    fn apply(&mut self, edit: &Edit) {
        if self.is_watched {
            self.truncate(self.text.len() - edit.take_back.len());
            self.text.push_str(&edit.append);
        }
    }

    fn copy(&mut self, reply: &str) {
        let pairs = self.text.bytes().zip(reply.bytes());
        let same = if self.is_joined {
            self.text.len()
        } else {
            pairs.take_while(|(a, b)| a == b).count()
        };
        let same = reply.floor_char_boundary(same);
        self.truncate(same);
        self.text.push_str(&reply[same..]);
    }
}
