//! The order of a list's members, which stays quick to change however long the list is.

use std::collections::HashMap;

/// The most members in one chunk, and so the most that one change has to search or shift.
const CHUNK: usize = 256;

/// Where a new or moved member goes.
#[derive(Clone, Copy)]
pub(super) enum Position<T> {
    First,
    After(T),
    Last,
}

impl<T> Position<T> {
    pub fn resolve<U, E>(self, find: impl FnOnce(T) -> Result<U, E>) -> Result<Position<U>, E> {
        Ok(match self {
            Self::First => Position::First,
            Self::After(member) => Position::After(find(member)?),
            Self::Last => Position::Last,
        })
    }
}

/// Distinct numbers, in a linked list of chunks that starts with chunk 0.
#[derive(Default)]
pub(super) struct Order {
    chunks: Vec<Chunk>,
    last: usize,
    /// The chunk of each member that is not in the first.
    homes: HashMap<usize, usize, foldhash::fast::RandomState>,
}

#[derive(Default)]
struct Chunk {
    members: Vec<usize>,
    next: Option<usize>,
}

impl Order {
    fn chunks(&self) -> impl Iterator<Item = &Chunk> {
        std::iter::successors(self.chunks.first(), |chunk| Some(&self.chunks[chunk.next?]))
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.chunks().flat_map(|chunk| &chunk.members).copied()
    }

    /// The chunk of `member`, and its index there.
    fn locate(&self, member: usize) -> (usize, usize) {
        let home = self.homes.get(&member).copied().unwrap_or(0);
        let at = self.chunks[home].members.iter().position(|&other| other == member);
        (home, at.expect("callers name only members"))
    }

    pub fn insert(&mut self, member: usize, position: Position<usize>) {
        if self.chunks.is_empty() {
            self.chunks.push(Chunk::default());
        }
        let (home, at) = match position {
            Position::First => (0, 0),
            Position::After(other) => {
                let (home, at) = self.locate(other);
                (home, at + 1)
            }
            Position::Last => (self.last, self.chunks[self.last].members.len()),
        };
        self.chunks[home].members.insert(at, member);
        self.homes.extend((home > 0).then_some((member, home)));
        if self.chunks[home].members.len() > CHUNK {
            self.split(home);
        }
    }

    fn split(&mut self, home: usize) {
        let new = self.chunks.len();
        let members = self.chunks[home].members.split_off(CHUNK / 2);
        self.homes.extend(members.iter().map(|&member| (member, new)));
        let next = self.chunks[home].next.replace(new);
        self.chunks.push(Chunk { members, next });
        if next.is_none() {
            self.last = new;
        }
    }

    pub fn remove(&mut self, member: usize) {
        let (home, at) = self.locate(member);
        self.chunks[home].members.remove(at);
        self.homes.remove(&member);
    }
}

impl FromIterator<usize> for Order {
    fn from_iter<I: IntoIterator<Item = usize>>(members: I) -> Self {
        let mut order = Self::default();
        members.into_iter().for_each(|member| order.insert(member, Position::Last));
        order
    }
}
