//! Conversations kept in Markdown as `:::ai` blocks: read, abridge, render and write them.
//!
//! ```
//! let notes = "# Mars\n\n:::ai\nprompt: Name a moon.\nresponse: |\n  Phobos.\n:::\n";
//! let blocks = unfray::transcript::parse(notes)?;
//! assert_eq!(blocks[0].line, 3);
//! assert_eq!(blocks[0].versions.as_ref().unwrap()[0].response, "Phobos.");
//! # Ok::<(), unfray::Error>(())
//! ```

mod abridge;
mod bounds;
mod layout;
mod lines;
mod read;
mod render;
mod scalar;
mod scan;
mod write;

use serde::ser::{Serialize, SerializeMap, Serializer};

pub use abridge::{Field, Limits};
pub use bounds::{MAX_RENDER_BYTES, MAX_VERSIONS};
pub use layout::{Break, Frame, Layout, Slot};
pub use render::{Renderer, SCRIPT, STYLE, Target, highlight};
pub use scalar::Origin;
pub use write::{add_version, append, write};

use crate::{ErrorKind, MAX_REPLY_BYTES, Result};

/// One prompt and the reply to it. A field that its block leaves out is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Version {
    /// What the user asked, as Markdown.
    pub prompt: String,
    /// The name of the model.
    pub model: String,
    /// What the model replied, as Markdown.
    pub response: String,
}

impl Version {
    /// A version with these fields.
    pub fn new(
        prompt: impl Into<String>,
        model: impl Into<String>,
        response: impl Into<String>,
    ) -> Self {
        Self { prompt: prompt.into(), model: model.into(), response: response.into() }
    }

    fn from_fields(fields: read::Fields) -> Self {
        let [prompt, model, response] =
            fields.map(|field| field.map(|field| field.text).unwrap_or_default());
        Self { prompt, model, response }
    }
}

/// One `:::ai` block. It serialises as `{"line", "versions"}` or `{"line", "error"}`, with `"note"`
/// if there is one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Block {
    /// The line of the opening marker, counted from 1.
    pub line: usize,
    /// Any text that stands before the first field.
    pub note: String,
    /// At least one version, or why the block is unreadable.
    pub versions: Result<Vec<Version>>,
}

impl Serialize for Block {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("line", &self.line)?;
        if !self.note.is_empty() {
            map.serialize_entry("note", &self.note)?;
        }
        match &self.versions {
            Ok(versions) => map.serialize_entry("versions", versions)?,
            Err(error) => map.serialize_entry("error", error.message())?,
        }
        map.end()
    }
}

/// Every `:::ai` block of a Markdown document, in order. An unreadable block does not stop the rest.
///
/// # Errors
///
/// [`ErrorKind::Limit`] past [`MAX_REPLY_BYTES`] or [`MAX_VERSIONS`].
pub fn parse(markdown: &str) -> Result<Vec<Block>> {
    bounds::check_size("the text to read", markdown, MAX_REPLY_BYTES)?;
    let mut count = 0;
    let blocks = scan::Scanner::new(markdown).map(|place| {
        let (note, versions) = match read::read(&place) {
            Ok(body) => {
                (body.note, Ok(body.versions.into_iter().map(Version::from_fields).collect()))
            }
            Err(error) if error.kind() == ErrorKind::Limit => return Err(error),
            Err(error) => (String::new(), Err(error)),
        };
        count += versions.as_ref().map_or(1, Vec::len);
        bounds::check_versions(count)?;
        Ok(Block { line: place.opener.number + 1, note, versions })
    });
    blocks.collect()
}

/// `text` abridged within the default [`Limits`].
///
/// ```
/// use unfray::transcript::{Field, abridge};
///
/// let reply = "line\n".repeat(25);
/// assert!(abridge(&reply, Field::Response).starts_with("*... (15 lines above)*\nline\n"));
/// ```
pub fn abridge(text: &str, field: Field) -> String {
    Limits::default().abridge(text, field)
}

/// `markdown` as one self-contained HTML page. [`Renderer`] has the options.
///
/// # Errors
///
/// As for [`Renderer::render`].
pub fn render(markdown: &str) -> Result<String> {
    Renderer::new().render(markdown)
}
