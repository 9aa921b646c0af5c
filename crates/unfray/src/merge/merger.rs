//! Merging while the chunks arrive.

use super::draft::{Draft, without_mark};
use super::{Chunk, Format, Merged, Open, seam, words};
use crate::{FinishReason, Result};

/// How many bytes of a continuation are held back, past any that are dropped, before its seam is
/// judged. An apology or a restarted row shows within as many.
const HOLD: usize = 200;

/// A change to the text that was shown: remove `take_back` from its end, then add `append`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edit {
    /// The end of the shown text that no longer stands. It is empty but for a restart.
    pub take_back: String,
    /// The new text.
    pub append: String,
}

impl Edit {
    /// Whether nothing changes.
    pub fn is_empty(&self) -> bool {
        self.take_back.is_empty() && self.append.is_empty()
    }

    /// Makes the change to `shown`, the result of all earlier edits.
    pub fn apply(&self, shown: &mut String) {
        shown.truncate(shown.len().saturating_sub(self.take_back.len()));
        shown.push_str(&self.append);
    }
}

/// Merges chunks, or their deltas, as they arrive.
///
/// The start of each continuation is held back until its seam is clear, so that repeats and chatter
/// are not shown. However the chunks are split into deltas, the result is that of
/// [`merge`](super::merge()).
///
/// ```
/// use unfray::merge::{Format, Merger};
///
/// let mut merger = Merger::new(Format::Auto);
/// let mut shown = String::new();
/// merger.push("1. Stop it.\n2. Install the new vers")?.apply(&mut shown);
/// for delta in ["Sorry, I was cut off.\n\n", "2. Install the ", "latest release.\n"] {
///     merger.feed(delta)?.apply(&mut shown);
/// }
/// let edit = merger.end_chunk();
/// assert_eq!(edit.take_back, "new vers");
/// edit.apply(&mut shown);
/// assert_eq!(shown, "1. Stop it.\n2. Install the latest release.\n");
/// # Ok::<(), unfray::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Merger {
    draft: Draft,
    /// The deltas of the chunk in progress.
    chunk: String,
    /// While that chunk is joined on trial: where, and the text that it replaced.
    trial: Option<(usize, String)>,
    /// The length at which a chunk that is held back is looked at again.
    look_at: usize,
    shown: String,
    /// Where the shown text starts in the reply.
    origin: usize,
}

impl Merger {
    /// A merger with no text yet.
    pub fn new(format: Format) -> Self {
        Self {
            draft: Draft::new(format),
            chunk: String::new(),
            trial: None,
            look_at: HOLD,
            shown: String::new(),
            origin: 0,
        }
    }

    /// Adds a whole chunk, or the last delta of the chunk in progress.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Limit`](crate::ErrorKind::Limit) past [`MAX_REPLY_BYTES`](crate::MAX_REPLY_BYTES).
    /// The text so far stays.
    pub fn push(&mut self, chunk: impl Chunk) -> Result<Edit> {
        self.draft.admit(chunk.text().len())?;
        self.chunk.push_str(chunk.text());
        let unchanged = self.commit(chunk.finish());
        Ok(self.show(unchanged, false))
    }

    /// Adds a delta to the chunk in progress.
    ///
    /// # Errors
    ///
    /// As for [`push`](Self::push).
    pub fn feed(&mut self, delta: &str) -> Result<Edit> {
        self.draft.admit(delta.len())?;
        self.chunk.push_str(delta);
        let len = self.draft.reply().len();
        if self.trial.is_some() {
            self.draft.splice(len, &[delta]);
            return Ok(self.show(len, false));
        }
        if self.chunk.is_empty() || (len > 0 && self.chunk.len() < self.look_at) {
            return Ok(Edit::default());
        }
        let chunk = without_mark(&self.chunk);
        let join = self.draft.decide(chunk);
        let new = &chunk[join.skip..];
        if len > 0 && (new.len() < HOLD || seam::may_be_repeating(self.draft.reply(), new)) {
            self.look_at = self.chunk.len() + self.chunk.len() / 8;
            return Ok(Edit::default());
        }
        self.trial = Some((join.keep, self.draft.splice(join.keep, &[&join.glue, new])));
        Ok(self.show(join.keep, false))
    }

    /// Ends the chunk in progress: the next delta starts a continuation.
    pub fn end_chunk(&mut self) -> Edit {
        let unchanged = self.commit(FinishReason::Unknown);
        self.show(unchanged, false)
    }

    /// The text that the edits so far add up to.
    pub fn text(&self) -> &str {
        &self.shown
    }

    /// The whole reply so far, with any fence and prose around the data: what to show the model
    /// when asking it to go on. Call [`end_chunk`](Self::end_chunk) first.
    pub fn reply(&self) -> &str {
        self.draft.reply()
    }

    /// What is unfinished at the end of [`reply`](Self::reply), outermost first.
    pub fn open(&mut self) -> Vec<Open> {
        self.draft.open_at_end()
    }

    /// Ends the reply. Gives the edit that shows what was still held back, and the result.
    pub fn finish(mut self) -> (Edit, Merged) {
        let unchanged = if self.chunk.is_empty() {
            self.draft.reply().len()
        } else {
            self.commit(FinishReason::Unknown)
        };
        (self.show(unchanged, true), self.draft.finish())
    }

    /// Joins the chunk in progress for good, and gives the offset before which nothing changed.
    fn commit(&mut self, finish: FinishReason) -> usize {
        let trial = self.trial.take();
        if let Some((keep, replaced)) = &trial {
            self.draft.splice(*keep, &[replaced]);
        }
        let keep = self.draft.push(&self.chunk, finish);
        self.chunk.clear();
        self.look_at = HOLD;
        trial.map_or(keep, |(tried, _)| tried.min(keep))
    }

    /// How much of a growing `text` is unlikely to be taken back.
    fn settled(&self, text: &str) -> usize {
        // Until it ends, a line among rows or entries may yet prove to be a fence or prose.
        let line = words::last_line(words::tail(text, HOLD + 1));
        let is_by_line =
            matches!(self.draft.format, Format::Csv | Format::Yaml) && line.len() < HOLD - 4;
        seam::before_possible_trailer(text)
            .min(text.len() - if is_by_line { line.len() } else { 0 })
    }

    /// Brings the shown text up to date with a reply that is as it was before `unchanged`.
    fn show(&mut self, unchanged: usize, is_last: bool) -> Edit {
        let len = self.draft.reply().len();
        let span =
            if is_last { self.draft.final_span().0 } else { self.draft.span().unwrap_or(0..0) };
        let mut text = &self.draft.reply()[span.clone()];
        let mut same =
            if span.start == self.origin { unchanged.saturating_sub(span.start) } else { 0 };
        if !is_last && span.end == len {
            let shown = words::head(&self.shown, same).len();
            text = &text[..self.settled(text).max(shown.min(text.len()))];
        }
        same = same.min(self.shown.len()).min(text.len());
        same += words::shared(&self.shown[same..], &text[same..]).len();
        let edit = Edit { take_back: self.shown[same..].into(), append: text[same..].into() };
        edit.apply(&mut self.shown);
        self.origin = span.start;
        edit
    }
}
