//! Finds where the start of a chunk equals the end of the text, whitespace aside.

use memchr::memmem;

use crate::merge::words;
use crate::text::reasoning::Tag;

/// Overlaps up to this length are found whatever their whitespace. Longer ones must end exactly.
const LOOSE_REACH: usize = 768;
/// The length of the piece of text that is searched for to find a long overlap.
const PROBE: usize = 32;

/// A start of the chunk that equals an end of the text.
pub struct Overlap {
    /// Where it starts in the text.
    pub start: usize,
    /// Where it ends in the chunk.
    pub len: usize,
    /// How many bytes it has, without whitespace.
    pub size: usize,
    /// For how many such bytes the pattern goes on before it in the text and after it in the chunk.
    pub run_on: usize,
}

/// The overlaps of `text` and `next`, longest first, less those that are a pattern said over again.
pub fn find(text: &str, next: &str) -> Vec<Overlap> {
    let probe = words::tail(text, PROBE);
    let far = memmem::find_iter(next.as_bytes(), probe).last().map_or(0, |at| at + probe.len());
    let mut joined: Vec<u8> = solid(words::head(next, far.max(LOOSE_REACH))).collect();
    let most = joined.len();
    // A space is in neither part, so no border can span the two.
    joined.push(b' ');
    joined.extend(solid(text).rev().take(most));
    joined[most + 1..].reverse();
    let borders = borders(&joined);

    let sizes =
        std::iter::successors(Some(joined.len()), |&n| (n > 0).then(|| borders[n] as usize));
    let is_periodic = |size: usize| 2 * borders[size] as usize >= size;
    let measure = |size: usize| {
        let start = solid_offsets(text).nth_back(size - 1)?;
        let len = solid_offsets(next).nth(size - 1)? + 1;
        let alike = |(a, b): &(u8, u8)| a.eq_ignore_ascii_case(b);
        let before =
            solid(&text[..start]).rev().zip(solid(text).rev()).take(size).take_while(alike);
        let after = solid(&next[len..]).zip(solid(next)).take(size).take_while(alike);
        Some(Overlap { start, len, size, run_on: before.count() + after.count() })
    };
    sizes.skip(1).filter(|&size| !is_periodic(size)).filter_map(measure).collect()
}

/// For each start of `bytes`, the length of its longest end that is also a start (Knuth, Morris
/// and Pratt).
fn borders(bytes: &[u8]) -> Vec<u32> {
    let mut borders = vec![0; bytes.len() + 1];
    let mut len = 0;
    for (at, &byte) in bytes.iter().enumerate().skip(1) {
        while len > 0 && bytes[len] != byte {
            len = borders[len] as usize;
        }
        len += usize::from(bytes[len] == byte);
        borders[at + 1] = len as u32;
    }
    borders
}

/// The bytes of `text` that are not whitespace.
pub fn solid(text: &str) -> impl DoubleEndedIterator<Item = u8> {
    text.bytes().filter(|byte| !byte.is_ascii_whitespace())
}

fn solid_offsets(text: &str) -> impl DoubleEndedIterator<Item = usize> {
    text.bytes().enumerate().filter(|(_, byte)| !byte.is_ascii_whitespace()).map(|(at, _)| at)
}

/// Whether `start`, all there is of a chunk so far, may yet prove to be a repeat or reasoning.
pub fn may_be_repeating(text: &str, start: &str) -> bool {
    let start = start.trim_ascii_start();
    let near = words::tail(text, 1 << 16).as_bytes();
    Tag::parse(start.as_bytes()).is_some_and(|tag| tag.end_in(start.as_bytes()).is_none())
        || [near, words::head(text, start.len() + words::LINE).as_bytes()]
            .iter()
            .any(|part| memmem::find(part, words::tail(start, 3 * PROBE).as_bytes()).is_some())
}
