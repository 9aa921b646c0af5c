//! How much is read and rendered. Past these comes a quick error, where memory would run out.

use crate::{Error, ErrorKind, MAX_REPLY_BYTES, Result};

/// The longest document that is rendered: 16 MiB. Dense Markdown takes up to 160 times its size to
/// parse, which must fit in WebAssembly.
pub const MAX_RENDER_BYTES: usize = 16 << 20;

/// The most versions in a document. An unreadable block counts as one.
pub const MAX_VERSIONS: usize = 1_000_000;

/// Whether `html` has passed its limit, so that writing must stop.
pub(super) fn is_full(html: &str) -> bool {
    html.len() > MAX_REPLY_BYTES
}

pub(super) fn check_size(what: &str, text: &str, most: usize) -> Result<()> {
    if text.len() <= most {
        return Ok(());
    }
    let message = format!("{what} is over the limit of {} MiB; split the document", most >> 20);
    Err(Error::new(ErrorKind::Limit, message))
}

pub(super) fn check_versions(count: usize) -> Result<()> {
    if count <= MAX_VERSIONS {
        return Ok(());
    }
    let message = format!("the document is over the limit of {MAX_VERSIONS} versions; split it");
    Err(Error::new(ErrorKind::Limit, message))
}
