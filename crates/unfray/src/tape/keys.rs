//! Repeated keys, settled before anything reads the object: a validator would see the first
//! value and a builder the last.

use std::collections::hash_map::{Entry, HashMap};

use super::Tape;
use crate::Rule;
use crate::error::{Fault, excerpt};

/// Up to this many keys, comparing each pair costs less than hashing.
const FEW: usize = 12;

impl Tape {
    /// Counts the members of the object at `at`, the last on the tape, after dropping exact repeats.
    #[inline]
    pub(super) fn settle_keys(&mut self, reply: &str, at: usize) -> Result<usize, Box<Fault>> {
        // Most objects are cleared by a small Bloom filter, without comparing any two keys.
        let (mut seen, mut suspect, mut count) = ([0u64; 4], 0, 0);
        let mut key = at + 1;
        while let Some(&[name, value]) = self.nodes.get(key..key + 2) {
            let in_reply =
                reply.as_bytes().get(name.link as usize..).and_then(|rest| rest.get(..name.len()));
            let text = in_reply.unwrap_or_else(|| self.text(reply, name).as_bytes());
            let ends = text.first().zip(text.last());
            let hash = ends
                .map_or(0, |(&first, &last)| usize::from(first) * 31 + usize::from(last) * 7)
                + text.len() * 53;
            let (word, bit) = (&mut seen[hash >> 6 & 3], 1 << (hash & 63));
            suspect |= *word & bit;
            *word |= bit;
            count += 1;
            key += 2;
            // A branch, which is predicted, so that the next key need not wait for this value's node.
            if value.is_container() {
                std::hint::cold_path();
                key += value.size() - 1;
            }
        }
        if suspect == 0 { Ok(count) } else { self.drop_repeats(reply, at, count) }
    }

    #[inline(never)]
    fn drop_repeats(&mut self, reply: &str, at: usize, count: usize) -> Result<usize, Box<Fault>> {
        let repeats = self.repeated_keys(reply, at, count);
        if repeats.is_empty() {
            return Ok(count);
        }
        for &(first, repeat) in &repeats {
            let key = self.value(reply, repeat);
            if self.value(reply, first + 1) != self.value(reply, repeat + 1) {
                let what =
                    format!("the key {} is given twice with different values", excerpt(key.text()));
                return Err(Fault::invalid(key.span(), what));
            }
            // A value from an alias lies where its anchor is, before the key.
            let end = self.nodes[repeat + 1].span().end.max(key.span().end);
            self.repair(Rule::DuplicateKey, key.span().start..end);
        }
        let mut repeats = repeats.iter().map(|&(_, repeat)| repeat).peekable();
        let (mut key, mut kept, mut count) = (at + 1, at + 1, 0);
        while key < self.nodes.len() {
            let size = 1 + self.nodes[key + 1].size();
            if repeats.next_if_eq(&key).is_none() {
                self.nodes.copy_within(key..key + size, kept);
                kept += size;
                count += 1;
            }
            key += size;
        }
        self.nodes.truncate(kept);
        self.note_rearranged(at);
        Ok(count)
    }

    /// Each repeated key's index, after that of its first use.
    fn repeated_keys(&self, reply: &str, at: usize, count: usize) -> Vec<(usize, usize)> {
        let keys = self.children(at).step_by(2).map(|key| (self.text(reply, self.nodes[key]), key));
        if count <= FEW {
            let mut earlier = [("", 0); FEW];
            let find = |(n, (name, key))| {
                earlier[n] = (name, key);
                earlier[..n]
                    .iter()
                    .find(|(other, _)| *other == name)
                    .map(|&(_, first)| (first, key))
            };
            return keys.enumerate().filter_map(find).collect();
        }
        let mut firsts =
            HashMap::with_capacity_and_hasher(count, foldhash::fast::RandomState::default());
        keys.filter_map(|(name, key)| match firsts.entry(name) {
            Entry::Occupied(first) => Some((*first.get(), key)),
            Entry::Vacant(place) => {
                place.insert(key);
                None
            }
        })
        .collect()
    }

    pub(crate) fn note_rearranged(&mut self, at: usize) {
        self.rearranged = Some(self.rearranged.map_or(at, |earlier| earlier.min(at)));
    }
}
