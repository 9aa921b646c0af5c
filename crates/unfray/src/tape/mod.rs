//! The flat value that both readers write and all else reads.
//!
//! A value is a run of nodes in document order: a container, then its children, an object's keys
//! and values in turn. Text stays in the reply unless it had to be rewritten. So a losing
//! candidate costs no allocation, and rolling back is a truncation.

pub(crate) mod de;
mod keys;
mod value;
mod write;

use std::ops::Range;

pub use value::{Data, Document, Items, Members, Value};
pub(crate) use write::write_string;

use crate::error::Fault;
use crate::{ErrorKind, MAX_DEPTH, Repair, Rule};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tag {
    Null,
    False,
    True,
    Integer,
    Float,
    String,
    Array,
    Object,
}

/// Set in a scalar's `link` when its text is in the arena, not in the reply.
const IN_ARENA: u32 = 1 << 31;
/// The `link` of a container that is still open, and of a string that is still arriving.
const OPEN: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    /// The tag in the low three bits. Above it, a text's length or a container's number of entries.
    head: u32,
    /// Where a scalar's text is, or how many nodes a container takes, itself included.
    link: u32,
    start: u32,
    /// While a container is open, this is the index of its parent.
    end: u32,
}

impl Node {
    #[inline]
    fn new(tag: Tag, len: usize, link: u32, span: Range<usize>) -> Self {
        Self {
            head: (len as u32) << 3 | tag as u32,
            link,
            start: span.start as u32,
            end: span.end as u32,
        }
    }

    #[inline]
    pub fn tag(self) -> Tag {
        match self.head & 7 {
            0 => Tag::Null,
            1 => Tag::False,
            2 => Tag::True,
            3 => Tag::Integer,
            4 => Tag::Float,
            5 => Tag::String,
            6 => Tag::Array,
            _ => Tag::Object,
        }
    }

    #[inline]
    pub fn len(self) -> usize {
        (self.head >> 3) as usize
    }

    #[inline]
    pub fn is_container(self) -> bool {
        self.head & 6 == 6
    }

    #[inline]
    pub fn is_open(self) -> bool {
        self.link == OPEN
    }

    /// How many nodes the value takes. An open container takes all that follow.
    #[inline]
    pub fn size(self) -> usize {
        // Without its top bit, `OPEN` can be added to an index where `usize` has only 32 bits.
        if self.is_container() { (self.link & !IN_ARENA) as usize } else { 1 }
    }

    pub fn span(self) -> Range<usize> {
        self.start as usize..(if self.is_open() { self.start } else { self.end }) as usize
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Tape {
    pub nodes: Vec<Node>,
    pub arena: String,
    pub repairs: Vec<Repair>,
    /// The text so far of a string that a stream is still receiving.
    pub arriving: String,
    /// The first node that was changed, or had its children rearranged, since a stream last looked.
    pub rearranged: Option<usize>,
    /// The innermost open container.
    top: u32,
    depth: u32,
}

/// A state of the tape that it can be rolled back to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mark {
    pub nodes: usize,
    pub repairs: usize,
    arena: usize,
    top: u32,
    depth: u32,
}

/// An empty list, then an empty object.
static EMPTY: std::sync::LazyLock<Tape> = std::sync::LazyLock::new(|| Tape {
    nodes: vec![Node::new(Tag::Array, 0, 1, 0..0), Node::new(Tag::Object, 0, 1, 0..0)],
    ..Tape::default()
});

impl Mark {
    /// The same mark, but rolling back to it leaves the arena as it is.
    pub fn keeping_text(self) -> Self {
        Self { arena: usize::MAX, ..self }
    }
}

impl Tape {
    /// The same tape, with room for the records that `bytes` of reply usually hold.
    pub fn with_room_for(mut self, bytes: usize) -> Self {
        self.nodes.reserve(bytes / 10 + 8);
        self
    }

    /// Empties the tape and keeps its memory.
    pub fn clear(&mut self) {
        self.roll_back(Mark { nodes: 0, repairs: 0, arena: 0, top: 0, depth: 0 });
        self.rearranged = None;
    }

    pub fn capacity_bytes(&self) -> usize {
        self.nodes.capacity() * size_of::<Node>()
            + self.repairs.capacity() * size_of::<Repair>()
            + self.arena.capacity()
    }

    #[inline]
    pub fn value<'a>(&'a self, reply: &'a str, index: usize) -> Value<'a> {
        Value::new(reply, self, index)
    }

    #[inline(always)]
    fn text<'a>(&'a self, reply: &'a str, node: Node) -> &'a str {
        if node.link < IN_ARENA {
            &reply[node.link as usize..node.link as usize + node.len()]
        } else if node.is_open() {
            &self.arriving
        } else {
            let at = (node.link - IN_ARENA) as usize;
            &self.arena[at..at + node.len()]
        }
    }

    /// Adds a scalar whose text is `text` of the reply.
    #[inline]
    pub fn push(&mut self, tag: Tag, text: Range<usize>, span: Range<usize>) {
        self.nodes.push(Node::new(tag, text.end - text.start, text.start as u32, span));
    }

    /// Adds a scalar whose text is what the arena holds past `from`.
    #[inline]
    pub fn push_written(&mut self, tag: Tag, from: usize, span: Range<usize>) {
        self.nodes.push(Node::new(tag, self.arena.len() - from, from as u32 | IN_ARENA, span));
    }

    /// Adds a scalar with text of its own.
    pub fn push_text(&mut self, tag: Tag, text: &str, span: Range<usize>) {
        let from = self.arena.len();
        self.arena.push_str(text);
        self.push_written(tag, from, span);
    }

    /// Adds a string whose text is `self.arriving`.
    pub fn push_arriving(&mut self, start: usize) {
        self.nodes.push(Node::new(Tag::String, 0, OPEN, start..start));
    }

    /// Removes the last node, a scalar, and leaves its text at the arena's end, from the offset given.
    pub fn reopen_text(&mut self, reply: &str) -> usize {
        self.note_rearranged(self.nodes.len() - 1);
        match self.nodes.pop() {
            Some(node) if node.link >= IN_ARENA => (node.link - IN_ARENA) as usize,
            node => {
                let from = self.arena.len();
                self.arena.extend(node.map(|node| &reply[node.link as usize..][..node.len()]));
                from
            }
        }
    }

    /// Adds a copy of `value`, which was read from the same reply as this tape.
    pub fn copy(&mut self, value: Value<'_>) {
        self.copy_nodes(value, &|node| (node.link >= IN_ARENA).then(|| node.span()));
    }

    /// Adds a copy of `value`, which was read from some other text, as if all of it stood at `span`.
    pub fn import(&mut self, value: Value<'_>, span: Range<usize>) {
        self.copy_nodes(value, &|_| Some(span.clone()));
    }

    /// Copies `value`, closed. Where `rehome` gives a node a span, its text moves to our arena.
    fn copy_nodes(&mut self, value: Value<'_>, rehome: &dyn Fn(Node) -> Option<Range<usize>>) {
        let node = value.node();
        if node.is_container() {
            let at = self.nodes.len();
            self.nodes.push(node);
            match value.data() {
                Data::Array(items) => items.for_each(|item| self.copy_nodes(item, rehome)),
                _ => value
                    .entries()
                    .flat_map(<[_; 2]>::from)
                    .for_each(|part| self.copy_nodes(part, rehome)),
            }
            let span = rehome(node).unwrap_or_else(|| node.span());
            self.nodes[at] =
                Node::new(node.tag(), value.len(), (self.nodes.len() - at) as u32, span);
        } else if let Some(span) = rehome(node) {
            self.push_text(node.tag(), value.text(), span);
        } else {
            self.nodes.push(node);
        }
    }

    #[inline]
    pub fn repair(&mut self, rule: Rule, span: Range<usize>) {
        self.repairs.push(Repair::new(rule, span));
    }

    /// Lists a repair before those that lie within or after it, so that the list needs no sorting.
    #[inline]
    pub fn repair_in_order(&mut self, rule: Rule, span: Range<usize>) {
        let repair = Repair::new(rule, span);
        let later = self.repairs.iter().rev().take_while(|listed| **listed > repair).count();
        self.repairs.insert(self.repairs.len() - later, repair);
    }

    /// Opens a container that starts at byte `start`.
    #[inline]
    pub fn open(&mut self, tag: Tag, start: usize) -> Result<(), Box<Fault>> {
        if self.depth() >= MAX_DEPTH {
            return Err(too_deep(start));
        }
        let parent = std::mem::replace(&mut self.top, self.nodes.len() as u32);
        self.nodes.push(Node::new(tag, 0, OPEN, start..parent as usize));
        self.depth += 1;
        Ok(())
    }

    /// Closes the innermost container, which ends before byte `end`.
    #[inline]
    pub fn close(&mut self, reply: &str, end: usize) -> Result<(), Box<Fault>> {
        let at = self.top as usize;
        let open = self.nodes[at];
        let len = match open.tag() {
            Tag::Object => self.settle_keys(reply, at)?,
            _ => self.children(at).count(),
        };
        self.nodes[at] =
            Node::new(open.tag(), len, (self.nodes.len() - at) as u32, open.start as usize..end);
        self.top = open.end;
        self.depth -= 1;
        Ok(())
    }

    /// Removes a key that has no value yet.
    pub fn drop_dangling_key(&mut self) {
        if self.in_object() && self.children(self.top()).count() % 2 == 1 {
            self.nodes.pop();
        }
    }

    /// Closes all that is open, as for a reply that was cut at byte `end`.
    pub fn close_all(&mut self, reply: &str, end: usize) -> Result<(), Box<Fault>> {
        self.drop_dangling_key();
        (0..self.depth).try_for_each(|_| self.close(reply, end))
    }

    /// Ends the closed object at `at` before its key at `key`, at byte `end`. It must be the last
    /// child of the innermost container, to which the members from there on then belong.
    pub fn end_object_before(&mut self, at: usize, key: usize, end: usize) {
        let len = self.children(at).take_while(|&child| child < key).count() / 2;
        let start = self.nodes[at].span().start;
        self.nodes[at] = Node::new(Tag::Object, len, (key - at) as u32, start..end);
        self.note_rearranged(at);
    }

    /// Turns the spare node at `at` into a list of the values after it: `len` of them, or all to come.
    pub fn gather(&mut self, at: usize, len: Option<usize>, span: Range<usize>) {
        let size = if len.is_some() { (self.nodes.len() - at) as u32 } else { OPEN };
        self.nodes[at] = Node::new(Tag::Array, len.unwrap_or(0), size, span);
    }

    /// The indexes of the children of the last container, which starts at `at`.
    #[inline]
    fn children(&self, at: usize) -> impl Iterator<Item = usize> {
        let mut next = at + 1;
        std::iter::from_fn(move || {
            let child = next;
            next = next.saturating_add(self.nodes.get(child)?.size());
            Some(child)
        })
    }

    #[inline]
    pub fn depth(&self) -> usize {
        self.depth as usize
    }

    /// The index of the innermost open container.
    #[inline]
    pub fn top(&self) -> usize {
        self.top as usize
    }

    #[inline]
    pub fn in_object(&self) -> bool {
        self.depth > 0 && self.nodes[self.top()].tag() == Tag::Object
    }

    /// Whether the innermost open container has no children yet.
    #[inline]
    pub fn top_is_empty(&self) -> bool {
        self.nodes.len() == self.top() + 1
    }

    /// The open containers, from the innermost outwards.
    pub fn open_containers(&self) -> impl Iterator<Item = Node> + Clone {
        let innermost = self.nodes.get(self.top()).copied();
        std::iter::successors(innermost, |node| self.nodes.get(node.end as usize).copied())
            .take(self.depth())
    }

    pub fn mark(&self) -> Mark {
        let Self { top, depth, .. } = *self;
        Mark {
            nodes: self.nodes.len(),
            repairs: self.repairs.len(),
            arena: self.arena.len(),
            top,
            depth,
        }
    }

    pub fn roll_back(&mut self, mark: Mark) {
        self.nodes.truncate(mark.nodes);
        self.repairs.truncate(mark.repairs);
        self.arena.truncate(mark.arena);
        (self.top, self.depth) = (mark.top, mark.depth);
    }
}

#[cold]
pub(crate) fn too_deep(at: usize) -> Box<Fault> {
    Fault::new(
        ErrorKind::Limit,
        at..at + 1,
        format!("the data nests deeper than the limit of {MAX_DEPTH}"),
    )
}
