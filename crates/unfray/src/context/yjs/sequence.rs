//! The smallest change to an array or to an element's children.
//!
//! Yjs cannot move a shared type. It is deleted and made again, and what someone else does to it at
//! the same moment is lost. So a reorder moves as little as it can.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;

use yrs::branch::BranchPtr;
use yrs::types::Delta;
use yrs::updates::decoder::Decode;
use yrs::updates::encoder::Encode;
use yrs::{Array, ArrayRef, IdSet, In, Out, Text as _, TextRef, Update};

use super::wire::damaged;
use super::write::{Writer, any, is_same_type, seed};
use crate::Result;
use crate::context::HashMap;
use crate::context::diff::{Hunk, hunks, kept, staying};
use crate::context::tree::{Element, Home, Value};

impl Writer<'_> {
    pub(super) fn sequence(
        &mut self,
        branch: BranchPtr,
        old: &[Value],
        new: &[Value],
    ) -> Result<()> {
        let hunks = differences(old, new);
        if old.iter().chain(new).all(|item| item.home() != Home::Plain) {
            self.splice_shared(branch, &hunks, old, new)?;
        } else {
            self.splice(branch, &hunks, new)?;
        }
        let outs: Vec<Out> = ArrayRef::from(branch).iter(&self.txn).collect();
        let mut sources = vec![None; new.len()];
        for (from, to) in kept(&hunks, old.len()) {
            sources[to] = Some(&old[from]);
        }
        outs.iter()
            .zip(sources)
            .zip(new)
            .try_for_each(|((out, old), new)| self.descend(out, old, new))
    }

    /// One pass for all hunks. By index, each insertion or deletion would walk the whole list.
    fn splice_shared(
        &mut self,
        branch: BranchPtr,
        hunks: &[Hunk],
        old: &[Value],
        new: &[Value],
    ) -> Result<()> {
        let (mut gone, mut delta, mut at) = (Vec::new(), Vec::new(), 0);
        for hunk in hunks {
            gone.extend(old[hunk.old.clone()].iter().filter_map(Value::stored_id));
            delta.push(Delta::Retain((hunk.old.start - at) as u32, None));
            for item in &new[hunk.new.clone()] {
                delta.push(Delta::Inserted(seed(item)?, None));
            }
            at = hunk.old.end;
        }
        self.delete(gone)?;
        TextRef::from(branch).apply_delta(&mut self.txn, delta);
        Ok(())
    }

    /// Deletes shared types by their ids, with an update that holds no blocks.
    fn delete(&mut self, mut ids: Vec<yrs::ID>) -> Result<()> {
        if ids.is_empty() {
            return Ok(());
        }
        ids.sort_unstable();
        let mut deleted = IdSet::new();
        ids.into_iter().for_each(|id| deleted.insert(id, 1));
        let update =
            Update::decode_v1(&[vec![0], deleted.encode_v1()].concat()).map_err(damaged)?;
        self.txn.apply_update(update).map_err(damaged)
    }

    /// Changes nothing, but splits the blocks at a few of the hunks. Each split copies its block,
    /// which would otherwise be most of a long text or list. `len` measures a stretch as Yjs does.
    pub(super) fn split_coarsely(
        &mut self,
        branch: BranchPtr,
        hunks: &[Hunk],
        len: impl Fn(Range<usize>) -> u32,
    ) {
        let cuts =
            hunks.iter().step_by(hunks.len().isqrt().max(16)).skip(1).map(|hunk| hunk.old.start);
        let stretches = [0].into_iter().chain(cuts.clone()).zip(cuts);
        let delta = stretches.map(|(start, end)| Delta::<In>::Retain(len(start..end), None));
        TextRef::from(branch).apply_delta(&mut self.txn, delta);
    }

    fn splice(&mut self, branch: BranchPtr, hunks: &[Hunk], new: &[Value]) -> Result<()> {
        let array = ArrayRef::from(branch);
        self.split_coarsely(branch, hunks, |items| items.len() as u32);
        for hunk in hunks.iter().rev() {
            let at = hunk.old.start as u32;
            if !hunk.old.is_empty() {
                array.remove_range(&mut self.txn, at, hunk.old.len() as u32);
            }
            let is_plain = |item: &Value| item.home() == Home::Plain;
            for items in new[hunk.new.clone()].chunk_by(|a, b| is_plain(a) && is_plain(b)).rev() {
                if is_plain(&items[0]) {
                    let items: Result<Vec<_>> = items.iter().map(any).collect();
                    array.insert_range(&mut self.txn, at, items?);
                } else {
                    array.insert(&mut self.txn, at, seed(&items[0])?);
                }
            }
        }
        Ok(())
    }
}

/// What tells an item of a sequence from its neighbours.
#[derive(PartialEq, Eq, Hash)]
enum Identity<'a> {
    /// The shared type at this old position.
    Shared(usize),
    /// A shared type to be made.
    New,
    Plain(Plain<'a>),
}

fn differences(old: &[Value], new: &[Value]) -> Vec<Hunk> {
    let places = old.iter().enumerate().filter_map(|(at, item)| Some((item.stored_id()?, at)));
    let places: HashMap<yrs::ID, usize> = places.collect();
    let source = |item: &Value| {
        places.get(&item.stored_id()?).copied().filter(|&from| is_same_type(&old[from], item))
    };
    let sources: Vec<_> = new.iter().map(source).collect();
    let stays =
        staying(&sources, |at| weight(&new[at]), |at| matches!(new[at].home(), Home::Moved(_)));
    let identity = |item, source: Option<usize>| match Value::home(item) {
        Home::Plain => Identity::Plain(Plain(item)),
        _ => source.map_or(Identity::New, Identity::Shared),
    };
    hunks(
        old.iter().enumerate().map(|(at, item)| identity(item, Some(at))),
        new.iter().enumerate().map(|(at, item)| identity(item, sources[at].filter(|_| stays[at]))),
    )
}

/// How many elements or records are made again if `item` moves. Those that only hold their parent's
/// JSON count as a part of it.
fn weight(item: &Value) -> usize {
    fn elements(element: &Element) -> usize {
        1 + element
            .elements()
            .filter(|child| child.data().is_none())
            .map(|child| elements(child))
            .sum::<usize>()
    }
    fn records(value: &Value) -> usize {
        match value {
            _ if value.home() == Home::Plain => 0,
            Value::List(_, items) => items.iter().map(weight).sum(),
            Value::Map(_, fields) => fields.values().map(records).sum(),
            _ => 0,
        }
    }
    match item {
        Value::Xml(element) => elements(element),
        _ => usize::from(item.home() != Home::Plain) + records(item),
    }
}

/// A plain value, which is the same however its keys are ordered and its numbers spelt.
#[derive(PartialEq)]
struct Plain<'a>(&'a Value);

impl Eq for Plain<'_> {}

impl Hash for Plain<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.0 {
            Value::Bool(truth) => truth.hash(state),
            Value::String(text) | Value::Subdocument(text) => text.hash(state),
            Value::Bytes(bytes) => bytes.hash(state),
            // Adding zero makes -0 and 0 alike.
            Value::Number(digits) => {
                digits.parse().map(|number: f64| (number + 0.0).to_bits()).ok().hash(state)
            }
            Value::List(_, items) => items.iter().for_each(|item| Plain(item).hash(state)),
            Value::Map(_, fields) => {
                let hasher = foldhash::quality::FixedState::default();
                let members =
                    fields.iter().map(|(key, value)| hasher.hash_one((key, Plain(value))));
                members.fold(0, u64::wrapping_add).hash(state);
            }
            Value::Null | Value::Text(_) | Value::Xml(_) => {}
        }
    }
}
