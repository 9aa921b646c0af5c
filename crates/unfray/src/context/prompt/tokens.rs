//! The built-in token counter.

/// Counts o200k tokens. The vocabulary is loaded on first use, which takes a fraction of a second.
#[cfg(feature = "tokenizer")]
pub(super) const O200K: Option<&super::Counter> = Some(&|text| {
    // The tokenizer's pattern gives up on a megabyte of one kind of character, so such a run is
    // counted in pieces. Ordinary text is cut only where a token ends anyway.
    const PIECE: usize = 1 << 16;
    let (mut rest, mut count) = (text, 0);
    while !rest.is_empty() {
        let most = rest.floor_char_boundary(PIECE);
        let is_boundary =
            |pair: &[u8]| pair[0].is_ascii_alphanumeric() && matches!(pair[1], b' ' | b'"' | b'\n');
        let boundary =
            || rest.as_bytes()[..most].windows(2).rposition(is_boundary).map(|at| at + 1);
        let piece;
        (piece, rest) =
            rest.split_at(if most == rest.len() { most } else { boundary().unwrap_or(most) });
        count += tiktoken_rs::o200k_base_singleton().encode_ordinary(piece).len();
    }
    Ok(count)
});

#[cfg(not(feature = "tokenizer"))]
pub(super) const O200K: Option<&super::Counter> = None;
