//! Each thread keeps its last tape's memory, since on a short reply allocating is much of the work.

use std::cell::Cell;
use std::ops::Deref;

use crate::tape::Tape;

/// A tape with more memory than this is freed.
const MOST_KEPT_BYTES: usize = 1 << 20;

thread_local! {
    static SPARE: Cell<Option<Tape>> = const { Cell::new(None) };
}

/// An empty tape for a reply of `bytes`.
pub(super) fn take(bytes: usize) -> Tape {
    let mut tape = SPARE.try_with(Cell::take).ok().flatten().unwrap_or_default();
    tape.clear();
    tape.with_room_for(bytes)
}

/// A tape that becomes the spare when it is dropped.
#[derive(Clone)]
pub(crate) struct Lent(pub Tape);

impl Deref for Lent {
    type Target = Tape;

    #[inline]
    fn deref(&self) -> &Tape {
        &self.0
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        if self.0.capacity_bytes() <= MOST_KEPT_BYTES {
            // A thread that is ending has no use for it.
            let _ = SPARE.try_with(|spare| spare.set(Some(std::mem::take(&mut self.0))));
        }
    }
}
