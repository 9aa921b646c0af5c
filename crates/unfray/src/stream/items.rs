//! The finished items of one list in a stream.

use super::Stream;
use crate::error::excerpt;
use crate::extract::Verdict;
use crate::locate::Outcome;
use crate::schema::Wanted;
use crate::schema::shape::{ANY, Guide, types};
use crate::tape::Tag;
use crate::text::same_name;
use crate::{Document, Error, ErrorKind, Result};

/// How far the search for the list, and then for its items, has come.
#[derive(Clone, Debug)]
pub(super) struct ItemCursor {
    path: Vec<String>,
    /// How many steps of the path have been taken.
    steps: usize,
    /// The container being searched, its next entry's node, and that entry's index.
    at: Option<(usize, usize, usize)>,
    /// How many items have been given out.
    given: usize,
    /// An item was refused, or the reply was; no more may come.
    stopped: bool,
}

impl ItemCursor {
    pub fn has_passed(&self, node: usize) -> bool {
        self.at.is_some_and(|(_, next, _)| node < next)
    }

    /// Looks for the list afresh. In the same candidate, the items given out are not given again.
    pub fn restart(&mut self, is_same: bool, may_go_on: bool) {
        (self.steps, self.at) = (0, None);
        (self.given, self.stopped) =
            (if is_same { self.given } else { 0 }, !may_go_on || is_same && self.stopped);
    }
}

/// The keys and indexes of `path`, which may be written as error messages write it.
fn steps(path: &str) -> Vec<String> {
    let (mut steps, mut start, mut is_quoted) = (Vec::new(), 0, false);
    for (at, byte) in path.bytes().chain([b'"']).enumerate() {
        if byte == b'"' || !is_quoted && matches!(byte, b'.' | b'[' | b']') {
            let step = &path[start..at];
            if !step.is_empty() && (start, step) != (0, "$") {
                steps.push(step.into());
            }
            (start, is_quoted) = (at + 1, is_quoted ^ (byte == b'"'));
        }
    }
    steps
}

/// The part of the schema at `step`, unless it plainly has none there.
fn part<'a>(guide: Guide<'a>, step: &str) -> Option<Guide<'a>> {
    let admits = |object: Guide<'_>| {
        object.field(step).is_some()
            || object.rest.is_some_and(|rest| rest != ANY || object.fields.is_empty())
    };
    match step.parse() {
        Ok(index) if guide.allows(types::ARRAY) && !guide.knows(step) => Some(guide.item(index)),
        _ => guide.alternatives(types::OBJECT).any(admits).then(|| guide.member(step)),
    }
}

impl Stream {
    /// Has [`Self::next_item`] give the items of the list at `path`, such as `orders.0.lines` or
    /// `$.orders[0].lines`. The empty path is the root.
    ///
    /// # Errors
    ///
    /// `Invalid` if the schema has no list there.
    pub fn items(mut self, path: &str) -> Result<Self> {
        let steps = steps(path);
        if let Some(Wanted { guide, .. }) = self.extractor.wanted() {
            let list = steps.iter().try_fold(guide, |guide, step| part(guide, step));
            if !list.is_some_and(|list| list.allows(types::ARRAY)) {
                let why = format!("the schema has no list of items at {}", excerpt(path));
                return Err(Error::new(ErrorKind::Invalid, why));
            }
        }
        self.items = Some(ItemCursor { path: steps, steps: 0, at: None, given: 0, stopped: false });
        Ok(self)
    }

    /// The keys and indexes of the path that [`Self::items`] was given.
    #[doc(hidden)]
    pub fn item_path(&self) -> &[String] {
        self.items.as_ref().map_or(&[], |cursor| &cursor.path)
    }

    /// The next finished item with its index, fitted and validated by its part of the schema.
    /// The last may come only after [`Self::finish`]. When a new candidate takes over, its items
    /// start again at index 0. After a refused item, none follow from the same candidate.
    pub fn next_item(&mut self) -> Option<Result<(usize, Document)>> {
        let (node, index) = self.next_item_node()?;
        let cursor = self.items.as_mut()?;
        let wanted = self.extractor.wanted().map(|Wanted { guide, validator }| {
            let list = cursor
                .path
                .iter()
                .fold(guide, |guide, step| part(guide, step).unwrap_or(guide.to(ANY)));
            Wanted { guide: list.item(index), validator }
        });
        let verdict = Verdict::on(
            &self.reply,
            self.tape.value(&self.reply, node),
            wanted,
            self.extractor.is_strict(),
        );
        let item =
            verdict.and_then(|verdict| match (verdict.value(&self.reply, &self.tape), wanted) {
                (value, Some(wanted)) if !verdict.accepted => {
                    Err(wanted.validator.objection(value, wanted.guide))
                }
                (value, _) => Ok((index, value.to_document())),
            });
        (cursor.given, cursor.stopped) = (index + 1, item.is_err());
        Some(item.map_err(|mut fault| {
            fault.what = format!("in item {index}, {}", fault.what).into();
            fault.to_error(&self.reply)
        }))
    }

    fn next_item_node(&mut self) -> Option<(usize, usize)> {
        let (live, cursor, nodes) =
            (self.live?, self.items.as_mut().filter(|cursor| !cursor.stopped)?, &self.tape.nodes);
        let candidate = self
            .locator
            .candidates
            .get(self.weighed.1.unwrap_or(usize::MAX))
            .filter(|best| best.root == live.root);
        if candidate.is_some_and(|candidate| matches!(candidate.outcome, Outcome::Broken(_))) {
            return None;
        }
        loop {
            let (container, next, index) = *cursor.at.get_or_insert((live.root, live.root + 1, 0));
            let is_object = nodes[container].tag() == Tag::Object;
            let entry = next + usize::from(is_object);
            if entry >= container.saturating_add(nodes[container].size()).min(nodes.len()) {
                return None;
            }
            let step = cursor.path.get(cursor.steps);
            let is_step = |step: &String| match is_object {
                true if self.extractor.wanted().is_some() => {
                    same_name(step, self.tape.value(&self.reply, next).text())
                }
                true => step == self.tape.value(&self.reply, next).text(),
                false => step.parse() == Ok(index),
            };
            if step.is_some_and(is_step) {
                (cursor.steps, cursor.at) = (cursor.steps + 1, Some((entry, entry + 1, 0)));
                continue;
            } else if nodes[entry].is_open()
                || entry + 1 == nodes.len() && self.locator.may_extend_last()
                || step.is_none() && is_object
            {
                return None;
            }
            cursor.at = Some((container, entry + nodes[entry].size(), index + 1));
            if step.is_none() && index >= cursor.given {
                return Some((entry, index));
            }
        }
    }
}
