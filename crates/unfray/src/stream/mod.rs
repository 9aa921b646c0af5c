//! A value while it arrives. The readers go on where they stopped, so each byte is read about once.

mod edits;
mod items;

pub use edits::{Edit, Place};

use crate::locate::{Candidate, Locator, Outcome, Rank};
use crate::tape::Tape;
use crate::text::{Input, Stop};
use crate::{Error, ErrorKind, Extractor, FinishReason, Report, Result, Value};
use edits::Shown;
use items::ItemCursor;

/// A token that is longer than this is tried again only once it has grown by an eighth. Strings
/// are not, since they resume in the middle; this is for long comments, flow collections and the like.
const SHORT_TOKEN: usize = 256;

/// What one delta did to a stream's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    /// Nothing that shows.
    None,
    /// It grew, and all that showed before still holds.
    Grew,
    /// Something that showed was taken back, as when a later candidate replaces a draft.
    Reset,
}

/// A reply that arrives in pieces. Made by [`Extractor::stream`].
///
/// ```
/// let mut stream = unfray::Extractor::new().stream();
/// stream.feed(r#"Sure: {"title": "Low ti"#)?;
/// assert_eq!(stream.value().unwrap().to_string(), r#"{"title":"Low ti"}"#);
/// stream.feed(r#"de", "pages": 12}"#)?;
/// let report = stream.finish(unfray::FinishReason::Stop)?;
/// assert_eq!(report.value().to_string(), r#"{"title":"Low tide","pages":12}"#);
/// # Ok::<(), unfray::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Stream {
    extractor: Extractor,
    reply: String,
    /// The first bytes of a character that the last piece ended in.
    split: Vec<u8>,
    locator: Locator,
    tape: Tape,
    /// The length that the reply must reach before reading goes on.
    retry_at: usize,
    /// How many of the locator's candidates have been weighed, and the best of them.
    weighed: (usize, Option<usize>),
    /// The start of the candidate being read, if it lost to that one, and when to weigh it again.
    lost: Option<(usize, usize)>,
    retractions: usize,
    live: Option<Live>,
    arriving: Option<Arriving>,
    /// How much showed after the last piece: nodes, and bytes of the last if it is a string.
    size: (usize, usize),
    shown: Shown,
    items: Option<ItemCursor>,
    /// Why no more can be fed.
    closed: Option<Error>,
}

/// The candidate that shows.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Live {
    root: usize,
    start: usize,
}

/// The string that is open. Between pieces it is the tape's last node.
#[derive(Clone, Copy, Debug)]
struct Arriving {
    node: usize,
    start: usize,
    decoded_to: usize,
    retry_at: usize,
}

impl Extractor {
    /// A stream with this extractor's schema and options.
    pub fn stream(&self) -> Stream {
        Stream {
            extractor: self.clone(),
            reply: String::new(),
            split: Vec::new(),
            locator: Locator::default(),
            tape: Tape::default(),
            retry_at: 0,
            weighed: (0, None),
            lost: None,
            retractions: 0,
            live: None,
            arriving: None,
            size: (0, 0),
            shown: Shown::default(),
            items: None,
            closed: None,
        }
    }
}

impl Stream {
    /// Takes the next piece of the reply.
    ///
    /// # Errors
    ///
    /// `Limit`, as soon as one is passed. Other faults wait for [`Self::finish`], since a later
    /// candidate may yet replace the faulty one.
    pub fn feed(&mut self, delta: &str) -> Result<Change> {
        if let Some(error) = &self.closed {
            return Err(error.clone());
        }
        self.read(delta).inspect_err(|error| self.closed = Some(error.clone()))
    }

    /// As [`Self::feed`], for UTF-8 that may be split inside a character.
    ///
    /// # Errors
    ///
    /// Also `Invalid`, if the bytes are not UTF-8.
    pub fn feed_bytes(&mut self, delta: &[u8]) -> Result<Change> {
        let mut bytes = std::mem::take(&mut self.split);
        bytes.extend(delta);
        let text = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        if std::str::from_utf8(&bytes[text.len()..]).is_err_and(|error| error.error_len().is_some())
        {
            let what =
                format!("the reply is not UTF-8 (see byte {})", self.reply.len() + text.len());
            self.closed.get_or_insert(Error::new(ErrorKind::Invalid, what));
        }
        let change = self.feed(text);
        bytes.drain(..text.len());
        self.split = bytes;
        change
    }

    /// The value so far: repaired, with its open string up to date, but not yet fitted or validated.
    /// Half a key, number or escape never shows. After [`Self::finish`] it is the final value.
    pub fn value(&self) -> Option<Value<'_>> {
        self.live.map(|live| self.tape.value(&self.reply, live.root))
    }

    /// All the text that was fed.
    pub fn reply(&self) -> &str {
        &self.reply
    }

    /// Ends the stream, with exactly what [`Extractor::report_with`] gives for the whole reply.
    ///
    /// # Errors
    ///
    /// As for [`extract`](crate::extract).
    pub fn finish(&mut self, finish: FinishReason) -> Result<Report<'_>> {
        if let Some(error) = self.closed.take_if(|error| error.message() != FINISHED) {
            return Err(self.closed.insert(error).clone());
        }
        self.closed = Some(Error::new(ErrorKind::Invalid, FINISHED));
        // Choosing among candidates needs the whole reply, and one more pass costs less than the feeding did.
        let report = self.extractor.report_with(&self.reply, finish)?;
        let live = Live { root: report.root, start: report.span().start };
        let is_same = self.live.is_some_and(|shown| shown.start == live.start);
        self.items.iter_mut().for_each(|items| items.restart(is_same, report.is_complete()));
        (self.tape, self.live, self.arriving) = (Tape::clone(&report.tape), Some(live), None);
        self.locator = Locator::default();
        self.shown.restart(!is_same);
        Ok(report)
    }

    fn read(&mut self, delta: &str) -> Result<Change> {
        crate::extract::check_size(self.reply.len() + delta.len())?;
        self.reply.push_str(delta);
        let was_arriving = self.arriving.take().inspect(|_| _ = self.tape.nodes.pop());
        let search = self.extractor.search(self.extractor.wanted(), FinishReason::Unknown);
        if self.reply.len() >= self.retry_at {
            if let Err(Stop::Fault(limit)) =
                self.locator.run(&Input::so_far(&self.reply), &mut self.tape, search)
            {
                self.live = None;
                return Err(limit.to_error(&self.reply));
            }
            self.retry_at = self.next_try(self.locator.resumes_at());
        }
        let earlier = self.live;
        let is_being_read = self.choose_live();
        self.follow_string(was_arriving, is_being_read);
        Ok(self.change_since(earlier, is_being_read))
    }

    /// The length at which it is worth reading again from `stuck_at`.
    fn next_try(&self, stuck_at: usize) -> usize {
        let waiting = self.reply.len().saturating_sub(stuck_at);
        if waiting > SHORT_TOKEN { self.reply.len() + waiting / 8 } else { 0 }
    }

    /// Sets the candidate that shows, and says whether it is the one being read.
    fn choose_live(&mut self) -> bool {
        let (candidates, guide) =
            (&self.locator.candidates, self.extractor.wanted().map(|wanted| wanted.guide));
        // Candidates go when they turn out to be reasoning, or are taken up again as a row.
        if self.retractions != self.locator.retractions {
            (self.retractions, self.weighed) = (self.locator.retractions, (0, None));
        }
        let replaces = |new: &Candidate, old: Option<usize>| {
            let Some(old) = old.and_then(|old| candidates.get(old)) else { return true };
            let is_foreign =
                guide.is_some_and(|guide| guide.is_foreign(self.tape.value(&self.reply, new.root)));
            let least = if guide.is_some() { old.rank.min(Rank::Bare) } else { old.rank };
            matches!(old.outcome, Outcome::Broken(_)) || new.rank >= least && !is_foreign
        };
        let (seen, best) = self.weighed;
        let weigh =
            |best, index| if replaces(&candidates[index], best) { Some(index) } else { best };
        let best = (seen.min(candidates.len())..candidates.len())
            .fold(best.filter(|&best| best < candidates.len()), weigh);
        self.weighed = (candidates.len(), best);
        let is_live = |candidate: &Candidate| {
            self.live == Some(Live { root: candidate.root, start: candidate.span.start })
        };
        let new = self.locator.reading().filter(|new| new.root < self.tape.nodes.len());
        // Weighing a candidate looks at all its keys, so one that lost must grow before it tries again.
        let may_try = |new: &Candidate| {
            self.lost.is_none_or(|(start, retry_at)| {
                start != new.span.start || self.reply.len() >= retry_at
            })
        };
        let reading = new.filter(|new| is_live(new) || may_try(new) && replaces(new, best));
        if let Some(loser) = new.filter(|new| reading.is_none() && may_try(new)) {
            self.lost = Some((loser.span.start, self.next_try(loser.span.start)));
        }
        self.live = reading
            .or(best.map(|best| &candidates[best]))
            .map(|live| Live { root: live.root, start: live.span.start });
        reading.is_some()
    }

    /// Puts the open string on the tape, and checks that one which has ended starts as it showed.
    fn follow_string(&mut self, earlier: Option<Arriving>, is_being_read: bool) {
        let guide = self.extractor.wanted().map(|wanted| wanted.guide);
        let start = self.locator.arriving_string(&self.reply, guide).filter(|_| is_being_read);
        let going_on = earlier.filter(|earlier| Some(earlier.start) == start);
        if let Some(Arriving { node, start, .. }) = earlier.filter(|_| going_on.is_none()) {
            // If it is gone, a later candidate may have its node, and what held it has changed.
            if self.tape.nodes.get(node).is_none_or(|now| now.span().start != start) {
                self.tape.note_rearranged(0);
            } else if !self
                .tape
                .value(&self.reply, node)
                .as_str()
                .is_some_and(|text| text.starts_with(&self.tape.arriving))
            {
                self.tape.note_rearranged(node);
            }
            self.tape.arriving.clear();
        }
        if let Some(start) = start {
            let mut string = going_on.unwrap_or(Arriving {
                node: self.tape.nodes.len(),
                start,
                decoded_to: start,
                retry_at: 0,
            });
            if self.reply.len() >= string.retry_at {
                string.decoded_to = self.locator.decode_arriving(
                    &self.reply,
                    start,
                    string.decoded_to,
                    &mut self.tape,
                );
                string.retry_at = self.next_try(string.decoded_to);
            }
            self.arriving = Some(string);
            self.tape.push_arriving(start);
        }
    }

    fn change_since(&mut self, earlier: Option<Live>, is_being_read: bool) -> Change {
        let rearranged = self.tape.rearranged.take();
        let end = self.live.map_or(0, |live| {
            live.root.saturating_add(self.tape.nodes[live.root].size()).min(self.tape.nodes.len())
        });
        let has_dangling_key =
            is_being_read && self.arriving.is_none() && self.locator.owes_value(&self.tape);
        let end = end - usize::from(has_dangling_key);
        let last_text =
            end.checked_sub(1).and_then(|last| self.tape.value(&self.reply, last).as_str());
        let size = (end, last_text.map_or(0, str::len));
        let before = std::mem::replace(&mut self.size, size);
        let taken_back = match earlier {
            Some(_) if earlier != self.live => Some(0),
            _ => rearranged.filter(|&node| node < before.0),
        };
        let Some(node) = taken_back else {
            return if size == before { Change::None } else { Change::Grew };
        };
        let is_new_root = self.live.is_none_or(|live| node < live.root);
        if is_new_root {
            self.shown.restart(true);
        } else {
            self.shown.take_back(node);
        }
        let is_same_reply = earlier.map(|live| live.start) == self.live.map(|live| live.start);
        self.items
            .iter_mut()
            .filter(|items| items.has_passed(node))
            .for_each(|items| items.restart(is_same_reply, true));
        Change::Reset
    }
}

const FINISHED: &str = "the stream is finished, and takes no more text";
