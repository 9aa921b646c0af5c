//! The built-in token counter.

/// Counts o200k tokens. The vocabulary is loaded on first use.
#[cfg(feature = "tokenizer")]
pub(super) const O200K: Option<&super::Counter> =
    Some(&|text| Ok(tiktoken::get_encoding("o200k_base").expect("its feature is on").count(text)));

#[cfg(not(feature = "tokenizer"))]
pub(super) const O200K: Option<&super::Counter> = None;
