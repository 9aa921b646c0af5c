//! Joins a reply that was cut at the token limit with its continuations.
//!
//! A join is plain concatenation unless the seam holds strong evidence of something else: a
//! repeated tail, a restarted row, a reopened fence, an apology. Real repetition stays.
//!
//! ```
//! use unfray::merge::{Format, Rule, merge};
//!
//! let merged = merge(["id,name\n1,Mira\n2,Tom", "id,name\n2,Tomas\n"], Format::Csv)?;
//! assert_eq!(merged.text(), "id,name\n1,Mira\n2,Tomas\n");
//! assert_eq!(merged.seams()[0].rule, Rule::Restart);
//! assert!(merged.is_complete());
//! # Ok::<(), unfray::Error>(())
//! ```
//!
//! [`Merger`] does the same for chunks or deltas as they arrive, and [`open_at_end`] tells what a
//! text leaves unfinished.

// `outline` knows what is open at any point of the text, `seam` decides one join from that, `draft`
// applies joins, and `merger` shows a draft to someone who watches it grow.
mod chunk;
mod draft;
mod merger;
mod outline;
mod reply;
mod report;
mod seam;
mod words;

use std::str::FromStr;

pub use chunk::Chunk;
pub use merger::{Edit, Merger};
pub use outline::{Open, OpenKind};
pub use report::{Merged, Rule, Seam};

use crate::{Error, ErrorKind, Result};
use draft::Draft;

/// What the reply is written in.
///
/// With `Json`, `Yaml` or `Csv` the merged text is the data alone, without the fence and prose
/// around it. With the others it is the whole reply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Detect the format.
    #[default]
    Auto,
    /// Markdown. Inside a fence, the rules of its language apply.
    Markdown,
    /// JSON or JSON Lines.
    Json,
    /// Rows separated by commas, semicolons or tabs.
    Csv,
    /// YAML.
    Yaml,
    /// Plain text.
    Text,
}

impl Format {
    /// Every format.
    pub const ALL: [Self; 6] =
        [Self::Auto, Self::Markdown, Self::Json, Self::Csv, Self::Yaml, Self::Text];

    /// The name that options and reports use, such as `markdown`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Markdown => "markdown",
            Self::Json => "json",
            Self::Csv => "csv",
            Self::Yaml => "yaml",
            Self::Text => "text",
        }
    }

    /// What `extract` calls this format, if it reads it.
    fn notation(self) -> Option<crate::Format> {
        match self {
            Self::Json => Some(crate::Format::Json),
            Self::Yaml => Some(crate::Format::Yaml),
            _ => None,
        }
    }

    fn is_data(self) -> bool {
        matches!(self, Self::Json | Self::Csv | Self::Yaml)
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|format| format.name() == name).ok_or_else(|| {
            let known = Self::ALL.map(Self::name).join(", ");
            Error::new(
                ErrorKind::Invalid,
                format!("the format must be one of {known}, not {}", crate::error::excerpt(name)),
            )
        })
    }
}

/// Merges a cut reply with its continuations, given in order. Empty chunks are harmless.
///
/// # Errors
///
/// [`ErrorKind::Limit`] if the chunks hold more than [`MAX_REPLY_BYTES`](crate::MAX_REPLY_BYTES).
pub fn merge(chunks: impl IntoIterator<Item = impl Chunk>, format: Format) -> Result<Merged> {
    let mut draft = Draft::new(format);
    for chunk in chunks {
        draft.admit(chunk.text().len())?;
        draft.push(chunk.text(), chunk.finish());
    }
    Ok(draft.finish())
}

/// What is unfinished at the end of `text`, outermost first. Empty if the text looks whole.
///
/// ```
/// use unfray::merge::{Format, OpenKind, open_at_end};
///
/// let open = open_at_end("```json\n{\"tags\": [\"a\", ", Format::Auto);
/// let kinds: Vec<_> = open.iter().map(|open| open.kind).collect();
/// assert_eq!(kinds, [OpenKind::CodeBlock, OpenKind::JsonObject, OpenKind::JsonArray]);
/// assert!(open_at_end("[1, 2]", Format::Auto).is_empty());
/// ```
pub fn open_at_end(text: &str, format: Format) -> Vec<Open> {
    let text = reply::view_from(text, 0);
    outline::Outlines::new(format).at_end_of(&text).open(&text)
}
