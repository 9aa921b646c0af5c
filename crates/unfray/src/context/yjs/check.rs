//! Proves that an update's blocks form one whole tree of bounded depth before yrs links them up,
//! and learns on the way what type each root has, which an update does not say.

use std::collections::HashMap;

use super::cost;
use super::wire::{self, Anchor, Content, Id, Skeleton, damaged};
use crate::{MAX_DEPTH, Result};

/// What has been put into a root's sequence.
#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    pub text: bool,
    pub xml: bool,
    pub values: bool,
    /// Anything at all, even if it is deleted.
    pub any: bool,
}

/// The container that a block is in.
#[derive(Clone, Copy, PartialEq)]
enum Place<'a> {
    Unvisited,
    Visiting,
    /// In a container that was deleted and collected.
    Gone,
    In {
        container: Container<'a>,
        is_keyed: bool,
        depth: u16,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Container<'a> {
    Root(&'a [u8]),
    Block(usize),
}

/// The usage of each root that has a sequence.
pub(super) fn check(update: &[u8]) -> Result<HashMap<&[u8], Usage>> {
    let skeleton = wire::scan(update)?;
    let mut places = vec![Place::Unvisited; skeleton.blocks.len()];
    let mut finder = Finder { skeleton: &skeleton, client: None };
    let mut roots = HashMap::<&[u8], Usage>::new();
    let (mut stack, mut copied) = (Vec::new(), 0);
    for first in 0..places.len() {
        stack.extend((places[first] == Place::Unvisited).then_some(first));
        while let Some(&at) = stack.last() {
            let block = &skeleton.blocks[at];
            let [left, right] = match block.anchor {
                Anchor::Inside(parent) => [Some(parent), None],
                Anchor::Beside(left, right) => [left, right],
                Anchor::None | Anchor::Root(_) => [None, None],
            }
            .map(|id| id.map(|id| finder.find(id, at)).transpose());
            let (left, right) = (left?, right?);
            // A client's blocks are made one after another, so each also depends on the last.
            let previous = (block.clock > 0).then(|| at - 1);
            places[at] = Place::Visiting;
            let unplaced = [previous, left, right]
                .into_iter()
                .flatten()
                .find(|&needed| matches!(places[needed], Place::Unvisited | Place::Visiting));
            if let Some(needed) = unplaced {
                if places[needed] == Place::Visiting {
                    return Err(damaged("its changes depend on each other in a circle"));
                }
                stack.push(needed);
                continue;
            }
            stack.pop();
            if let (Anchor::Beside(Some((_, clock)), _), Some(left)) = (block.anchor, left) {
                copied += cost::of_split(&skeleton.blocks[left], clock + 1);
            }
            places[at] = place(&skeleton, &places, at, left, right)?;
            if let Place::In { container: Container::Root(name), is_keyed: false, .. } = places[at]
            {
                let usage = roots.entry(name).or_default();
                usage.any = true;
                usage.text |= matches!(block.content, Content::Text | Content::Mark);
                usage.xml |= block.content == Content::XmlType;
                usage.values |= matches!(block.content, Content::Values | Content::OtherType);
            }
        }
    }
    for &(client, clock) in &skeleton.deletions {
        let at = finder.find((client, clock), 0)?;
        copied += cost::of_split(&skeleton.blocks[at], clock);
    }
    cost::check_splits(copied, &skeleton)?;
    cost::check_rivals(&skeleton)?;
    cost::check_marks(&skeleton, |at| match places[at] {
        Place::In { container, .. } => Some(container),
        _ => None,
    })?;
    Ok(roots)
}

/// Where block `at` belongs, given the places of the blocks that it names.
fn place<'a>(
    skeleton: &Skeleton<'a>,
    places: &[Place<'a>],
    at: usize,
    left: Option<usize>,
    right: Option<usize>,
) -> Result<Place<'a>> {
    let block = &skeleton.blocks[at];
    let is_keyed = block.name.is_some() && block.content != Content::Mark;
    Ok(match (block.anchor, left, right) {
        (Anchor::Root(name), ..) => {
            Place::In { container: Container::Root(name), is_keyed, depth: 0 }
        }
        (Anchor::Inside(_), Some(parent), _) => {
            match (skeleton.blocks[parent].content, places[parent]) {
                (Content::Text | Content::Mark | Content::Values, _) => {
                    return Err(damaged("it puts content inside something that is no container"));
                }
                (Content::XmlType | Content::OtherType, Place::In { depth, .. }) => {
                    if usize::from(depth) >= MAX_DEPTH {
                        return Err(wire::too_deep());
                    }
                    Place::In { container: Container::Block(parent), is_keyed, depth: depth + 1 }
                }
                _ => Place::Gone,
            }
        }
        (_, Some(left), Some(right)) => match (places[left], places[right]) {
            (Place::Gone, only) | (only, Place::Gone) => only,
            (left, right) if left == right => left,
            _ => return Err(damaged("it puts content between two different containers")),
        },
        (_, Some(neighbour), None) | (_, None, Some(neighbour)) => places[neighbour],
        (_, None, None) => Place::Gone,
    })
}

/// Finds blocks by id. Most look-ups are for the same client as the one before.
struct Finder<'a> {
    skeleton: &'a Skeleton<'a>,
    client: Option<(u64, &'a wire::History)>,
}

impl Finder<'_> {
    /// The block that holds an id. It is most often just before the block `near`, which names it.
    fn find(&mut self, (client, clock): Id, near: usize) -> Result<usize> {
        if self.client.is_none_or(|(known, _)| known != client) {
            self.client = self.skeleton.clients.get(&client).map(|history| (client, history));
        }
        let (_, history) =
            self.client.filter(|(_, history)| clock < history.end).ok_or_else(wire::incomplete)?;
        let (all, mut range) = (&self.skeleton.blocks, history.blocks.clone());
        let nearby = near.saturating_sub(16).max(range.start)..near;
        if range.contains(&near) && all[nearby.start].clock <= clock && clock < all[near].clock {
            range = nearby;
        }
        Ok(range.start + all[range].partition_point(|block| block.clock <= clock) - 1)
    }
}
