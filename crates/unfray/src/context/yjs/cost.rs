//! Refuses the updates that would take quadratic time or memory to read.

use std::hash::Hash;

use super::wire::{Anchor, Block, Content, Skeleton};
use crate::context::{HashMap, HashSet};
use crate::{Error, ErrorKind, Result};

/// The steps that each block may cost, however many blocks there are.
const STEPS_A_BLOCK: u64 = 32;
/// The steps beyond those: 4,000 concurrent inserts at one place, or 2,000 names of marks in a text.
const SPARE_STEPS: u64 = 8_000_000;

/// yrs searches a stack that may hold a block of every client.
const MOST_CLIENTS: usize = 50_000;

fn check(steps: u64, skeleton: &Skeleton, what: &str) -> Result<()> {
    if steps > SPARE_STEPS + STEPS_A_BLOCK * skeleton.blocks.len() as u64 {
        return Err(Error::new(ErrorKind::Limit, format!("the document has too many {what}")));
    }
    Ok(())
}

/// Yjs puts an insert in order by walking past those that other clients made at the same place.
pub(super) fn check_rivals(skeleton: &Skeleton) -> Result<()> {
    if skeleton.clients.len() > MOST_CLIENTS {
        let message = format!("the document has changes of more than {MOST_CLIENTS} clients");
        return Err(Error::new(ErrorKind::Limit, message));
    }
    if skeleton.clients.len() as u64 <= 2 * STEPS_A_BLOCK {
        return Ok(());
    }
    let (mut rivals, mut steps) = (HashMap::<_, u64>::default(), 0);
    for block in skeleton.blocks.iter().filter(|block| block.anchor != Anchor::None) {
        let key = block.name.filter(|_| block.content != Content::Mark);
        let earlier = rivals.entry((block.anchor, key)).or_default();
        steps += *earlier;
        *earlier += 1;
    }
    check(
        steps,
        skeleton,
        "inserts that different clients made at one place without seeing each other's (over 4,000)",
    )
}

/// The steps that it takes to split `block` before the tick `clock`, which copies it.
pub(super) fn of_split(block: &Block, clock: u32) -> u64 {
    let ticks_a_step = match block.content {
        _ if clock == block.clock || clock == block.clock + block.len => return 0,
        Content::Text => 4096,
        Content::Values => 128,
        _ => return 0,
    };
    (block.len / ticks_a_step).into()
}

/// `Y.mergeUpdates` leaves a long insert whole, and each later edit of it splits it.
pub(super) fn check_splits(steps: u64, skeleton: &Skeleton) -> Result<()> {
    check(
        steps,
        skeleton,
        "edits of one long insert; apply the update to a Y.Doc, and pass Y.encodeStateAsUpdate(doc)",
    )
}

/// Each run of a text has its own copy of the marks that are open, which may be all of the text's.
/// `text_of` tells which text a block is in.
pub(super) fn check_marks<T: Hash + Eq>(
    skeleton: &Skeleton,
    text_of: impl Fn(usize) -> Option<T>,
) -> Result<()> {
    let mut texts = HashMap::<T, (HashSet<_>, u64)>::default();
    for (at, block) in skeleton.blocks.iter().enumerate() {
        if let Some(text) = (block.content == Content::Mark).then(|| text_of(at)).flatten() {
            let (names, edges) = texts.entry(text).or_default();
            names.insert(block.name);
            *edges += 1;
        }
    }
    let steps = texts.values().map(|(names, edges)| names.len() as u64 * edges).sum();
    check(steps, skeleton, "differently named marks in one text")
}
