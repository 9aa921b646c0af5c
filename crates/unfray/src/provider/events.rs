//! A provider's stream, as the text and the finish reason that a [`Stream`](crate::Stream) takes.

use std::borrow::Cow;

use super::{Node, Response};
use crate::{FinishReason, Result};

/// What the events of one reply have said so far of its end.
///
/// ```
/// use serde_json::json;
/// use unfray::{Extractor, FinishReason, provider::Events};
///
/// let (mut stream, mut events) = (Extractor::new().stream(), Events::default());
/// let event = json!({"choices": [{"delta": {"content": "[1, 2"}, "finish_reason": "stop"}]});
/// stream.feed(&events.read(&&event).unwrap())?;
/// let report = stream.finish(events.finish(FinishReason::Unknown)?)?;
/// assert_eq!(report.value().to_string(), "[1,2]");
/// # Ok::<(), unfray::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Events(Option<Box<Response<'static>>>);

impl Events {
    /// The next piece of the reply, which may be empty. `None` if `node` is no provider's event.
    pub fn read<'a>(&mut self, node: &impl Node<'a>) -> Option<Cow<'a, str>> {
        let Response { text, finish, refusal, error, .. } = Response::of_event(node)?;
        let all = self.0.get_or_insert_default();
        all.finish = finish.or(all.finish);
        if let Some(words) = refusal {
            all.refusal.get_or_insert_default().to_mut().push_str(&words);
        }
        if let Some(error) = error {
            all.error = Some(error.into_owned().into());
        }
        Some(text)
    }

    /// The events' finish reason, or else `otherwise`. Events that stop short of one were cut off.
    ///
    /// # Errors
    ///
    /// `NotFound`, with the provider's words, if the request failed or the model refused.
    pub fn finish(&self, otherwise: FinishReason) -> Result<FinishReason> {
        let Some(all) = &self.0 else { return Ok(otherwise) };
        all.check_served()?;
        let is_unsaid = otherwise == FinishReason::Unknown;
        Ok(all.finish.map_or(if is_unsaid { FinishReason::Length } else { otherwise }, Into::into))
    }
}
