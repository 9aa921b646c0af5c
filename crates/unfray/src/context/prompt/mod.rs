//! From a document and a request to a prompt.

mod abridge;
mod assemble;
mod clip;
mod fit;
mod screenshot;
mod situation;
mod template;
mod tokens;

use serde::Serialize;
use serde_json::Value as Json;

use assemble::Draft;
pub use screenshot::Screenshot;
pub(super) use template::Templates;

use super::View;
use crate::Result;
use crate::provider::{Image, Message};

type Counter<'a> = dyn Fn(&str) -> Result<usize> + 'a;

/// What the user asks for, and all that the app knows beside the document.
#[derive(Clone)]
#[must_use]
pub struct Request<'a> {
    text: &'a str,
    selection: &'a Json,
    build: &'a Json,
    screenshot: Option<&'a Screenshot>,
    budget: Option<usize>,
    counter: Option<&'a Counter<'a>>,
    is_counted: bool,
}

impl<'a> Request<'a> {
    /// The user's request, with no budget.
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            selection: &Json::Null,
            build: &Json::Null,
            screenshot: None,
            budget: None,
            counter: None,
            is_counted: true,
        }
    }

    /// What is selected: an id, an object such as `{"type", "featureId", "persistentRef",
    /// "geometryInfo"}`, or a list of these.
    pub fn selection(self, selection: &'a Json) -> Self {
        Self { selection, ..self }
    }

    /// The build state: `{"featureStatus", "errors", "rebuildGate"}`, each optional.
    pub fn build(self, build: &'a Json) -> Self {
        Self { build, ..self }
    }

    /// What the user sees. Its tokens count against the budget.
    pub fn screenshot(self, screenshot: impl Into<Option<&'a Screenshot>>) -> Self {
        Self { screenshot: screenshot.into(), ..self }
    }

    /// The most tokens that the prompt may have.
    pub fn budget(self, tokens: impl Into<Option<usize>>) -> Self {
        Self { budget: tokens.into(), ..self }
    }

    /// Counts tokens with `counter`, in place of the o200k tokenizer of the `tokenizer` feature.
    /// It is called a few times, each time with a whole prompt.
    pub fn count_tokens(self, counter: &'a (dyn Fn(&str) -> Result<usize> + 'a)) -> Self {
        Self { counter: Some(counter), ..self }
    }

    /// Leaves [`Prompt::tokens`] empty. The tokenizer is then loaded only if the prompt may be over
    /// the budget.
    pub fn uncounted(self) -> Self {
        Self { is_counted: false, ..self }
    }

    fn counter(&self) -> Option<&'a Counter<'a>> {
        self.counter.or(tokens::O200K)
    }
}

/// A prompt, and the record of how it was made.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Prompt {
    /// All parts as one text.
    pub text: String,
    /// The tokens of the text and the screenshot, if there is a tokenizer to count them.
    pub tokens: Option<usize>,
    /// The parts that have something to say, the most stable first.
    pub parts: Vec<Part>,
    /// What had to give way to the budget.
    pub shrunk: Shrunk,
    /// The screenshot that goes with the text.
    pub screenshot: Option<Screenshot>,
    /// What the model is shown. Pass it on with the reply.
    pub view: View,
}

impl Prompt {
    /// A system message with the parts that never change, and a user message with the others and
    /// the screenshot. They go to `ask`, or through [`Provider::messages`] into any request.
    ///
    /// [`Provider::messages`]: crate::provider::Provider::messages
    pub fn messages(&self) -> Vec<Message> {
        let is_stable = |part: &&Part| matches!(part.name, "system" | "schema");
        let (system, user): (Vec<_>, Vec<_>) = self.parts.iter().partition(is_stable);
        let images =
            self.screenshot.iter().map(|screenshot| Image::from_url(screenshot.data_url()));
        let user = images.fold(Message::user(join(user)), Message::image);
        (!system.is_empty())
            .then(|| Message::system(join(system)))
            .into_iter()
            .chain([user])
            .collect()
    }
}

/// One part of a prompt.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Part {
    /// `system`, `schema`, `document`, `selection`, `build`, `screenshot` or `request`.
    pub name: &'static str,
    /// Its text.
    pub text: String,
}

/// What a prompt shows less of than the document holds. Elements go by their id or `_key`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Shrunk {
    /// The elements that are shown as one line.
    pub stubs: Vec<String>,
    /// The elements of which only the start of the text is shown.
    pub clipped: Vec<String>,
    /// How many elements are only counted, in gaps.
    pub omitted: usize,
}

impl Shrunk {
    /// Whether the whole document is shown.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// Parts as one text, with a blank line between them.
fn join<'a>(parts: impl IntoIterator<Item = &'a Part>) -> String {
    parts.into_iter().map(|part| &*part.text).collect::<Vec<_>>().join("\n\n")
}
