//! A stream's value as a series of small edits, so that a copy of it can be kept in linear time.

use super::Stream;
use crate::Value;
use crate::tape::{Tag, Tape};

/// One step in keeping a copy of a stream's value, such as Python objects.
///
/// The keeper holds a stack of containers, the root first. For [`Edit::Set`] it cuts the stack to
/// `depth`, puts the value into the container on top, and pushes the value if it is a container.
/// A keeper that passed over an edit would hold a wrong copy, so this list will not grow.
#[derive(Clone, Copy, Debug)]
pub enum Edit<'a> {
    /// There is no value any more.
    Reset,
    /// Adds or replaces a value.
    Set {
        /// How many containers it is inside.
        depth: usize,
        /// Where it goes in the innermost of them.
        place: Place<'a>,
        /// All of it so far.
        value: Value<'a>,
    },
    /// Adds to the string that was set last.
    Append(&'a str),
}

/// Where an [`Edit::Set`] puts its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place<'a> {
    /// It is the whole value.
    Root,
    /// Under this key.
    Key(&'a str),
    /// At this index, which is the list's last or the one after.
    Index(usize),
}

/// How much of the tape the edits so far have covered.
#[derive(Clone, Debug, Default)]
pub(super) struct Shown {
    /// The first node that they have not; `None` before the root.
    next: Option<usize>,
    /// The containers that were open when they were set.
    open: Vec<Container>,
    /// The node and length of a string that was still arriving.
    string: Option<(usize, usize)>,
    owes_reset: bool,
}

#[derive(Clone, Copy, Debug)]
struct Container {
    node: usize,
    len: usize,
    /// Its last entry: the key's node, or the item's.
    last: usize,
}

impl Shown {
    pub fn restart(&mut self, as_reset: bool) {
        *self = Self {
            owes_reset: self.owes_reset || as_reset && self.next.is_some(),
            ..Self::default()
        };
    }

    /// Has the value at `node` set again. Only a last child can change, at whatever depth.
    pub fn take_back(&mut self, node: usize) {
        if self.next.is_none_or(|next| node >= next) {
            return;
        }
        self.string = None;
        self.open.retain(|container| container.node < node);
        self.next = self.open.last_mut().map(|parent| {
            parent.len = parent.len.saturating_sub(1);
            parent.last
        });
    }

    fn set<'a>(
        &mut self,
        reply: &'a str,
        tape: &'a Tape,
        place: Place<'a>,
        index: usize,
        apply: &mut impl FnMut(Edit<'a>),
    ) {
        let (node, depth) = (tape.nodes[index], self.open.len());
        let mut value = tape.value(reply, index);
        // Objects in a row make a list that closes after each of them, and opens again for the next.
        let may_grow = node.is_open() || place == Place::Root && node.tag() == Tag::Array;
        if may_grow && node.is_container() {
            // Its children follow as edits of their own, so that later ones have a stack to land on.
            value = Value::empty(node.tag());
            self.open.push(Container { node: index, len: 0, last: index + 1 });
        } else if node.is_open() {
            self.string = Some((index, value.text().len()));
        }
        self.next = Some(index + if may_grow { 1 } else { node.size() });
        apply(Edit::Set { depth, place, value });
    }
}

impl Stream {
    /// Calls `apply` with each edit that brings a copy from the last call's value to the present one.
    pub fn edits<'a>(&'a mut self, mut apply: impl FnMut(Edit<'a>)) {
        let (reply, tape, shown) = (self.reply.as_str(), &self.tape, &mut self.shown);
        if std::mem::take(&mut shown.owes_reset) {
            apply(Edit::Reset);
        }
        let Some(live) = self.live else { return };
        if let Some((node, len)) = shown.string.take() {
            let text = tape.value(reply, node).text();
            if text.len() > len {
                apply(Edit::Append(&text[len..]));
            }
            shown.string = tape.nodes[node].is_open().then_some((node, text.len()));
        }
        if shown.next.is_none() {
            shown.set(reply, tape, Place::Root, live.root, &mut apply);
        }
        while let Some(next) = shown.next.filter(|&next| next < tape.nodes.len()) {
            let holds_next = |container: &Container| {
                container.node.saturating_add(tape.nodes[container.node].size()) > next
            };
            let Some(depth) = shown.open.iter().rposition(holds_next) else { break };
            let is_object = tape.nodes[shown.open[depth].node].tag() == Tag::Object;
            if is_object && next + 1 == tape.nodes.len() {
                break;
            }
            shown.open.truncate(depth + 1);
            let parent = &mut shown.open[depth];
            let place = if is_object {
                Place::Key(tape.value(reply, next).text())
            } else {
                Place::Index(parent.len)
            };
            (parent.len, parent.last) = (parent.len + 1, next);
            shown.set(reply, tape, place, next + usize::from(is_object), &mut apply);
        }
    }
}
