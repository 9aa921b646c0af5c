//! What can be merged.

use crate::FinishReason;
use crate::provider::Response;

/// A cut reply or a continuation: a string, or a provider's [`Response`].
pub trait Chunk {
    /// The model's text.
    fn text(&self) -> &str;

    /// How it ended. The last chunk that has text or a finish reason settles that of the reply.
    fn finish(&self) -> FinishReason {
        FinishReason::Unknown
    }
}

impl<T: AsRef<str>> Chunk for T {
    fn text(&self) -> &str {
        self.as_ref()
    }
}

/// A request that failed or was refused adds what text it has, and leaves the reply unfinished.
impl Chunk for Response<'_> {
    fn text(&self) -> &str {
        &self.text
    }

    fn finish(&self) -> FinishReason {
        self.reply().map_or(FinishReason::Length, |_| self.finish_for_extract())
    }
}
