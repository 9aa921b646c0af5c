//! A walk over an update's bytes that keeps only its skeleton.
//!
//! yrs trusts the counts and the nesting that an update declares, so a few wrong bytes can make it
//! reserve gigabytes or overflow the stack. This walk allocates only for what is really there.

use crate::context::HashMap;
use crate::{Error, ErrorKind, MAX_DEPTH, Result};

/// The kind of content that opens or closes a mark.
const MARK: u8 = 6;

/// A client and one tick of its clock.
pub(super) type Id = (u64, u32);

/// What a block holds, as far as the structure of the document depends on it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Content {
    /// Deleted, along with its place in the document.
    Collected,
    Deleted,
    Text,
    Mark,
    Values,
    XmlType,
    OtherType,
}

/// How a block says where it belongs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Anchor<'a> {
    None,
    Root(&'a [u8]),
    Inside(Id),
    /// The neighbours that it was inserted between.
    Beside(Option<Id>, Option<Id>),
}

pub(super) struct Block<'a> {
    pub clock: u32,
    /// The ticks of the clock that it takes.
    pub len: u32,
    pub content: Content,
    pub anchor: Anchor<'a>,
    /// The key in a map that it is put under, or the name of the mark that it opens or closes.
    pub name: Option<&'a [u8]>,
}

/// The blocks of one client, and the clock that follows the last of them.
pub(super) struct History {
    pub blocks: std::ops::Range<usize>,
    pub end: u32,
}

#[derive(Default)]
pub(super) struct Skeleton<'a> {
    pub blocks: Vec<Block<'a>>,
    pub clients: HashMap<u64, History>,
    /// Where each deleted range starts.
    pub deletions: Vec<Id>,
}

pub(super) fn damaged(what: impl std::fmt::Display) -> Error {
    Error::new(
        ErrorKind::Invalid,
        format!("the Yjs update is damaged, or is no Yjs update: {what}"),
    )
}

pub(super) fn incomplete() -> Error {
    Error::new(
        ErrorKind::Truncated,
        "the Yjs update is incomplete: it builds on changes that it does not hold; pass the whole \
         document, as Y.encodeStateAsUpdate(doc) gives it",
    )
}

pub(super) fn too_deep() -> Error {
    Error::new(ErrorKind::Limit, format!("the document nests more than {MAX_DEPTH} deep"))
}

fn unsupported(what: &str) -> Error {
    Error::new(ErrorKind::Invalid, format!("the Yjs update holds {what}, which unfray cannot read"))
}

/// The skeleton of a whole document in the v1 encoding.
pub(super) fn scan(update: &[u8]) -> Result<Skeleton<'_>> {
    if let [0, _, _, ..] = update {
        return Err(Error::new(
            ErrorKind::Invalid,
            "the Yjs update is no whole document in the v1 encoding: it only deletes, or it is a v2 \
             update, which Y.convertUpdateFormatV2ToV1 converts",
        ));
    }
    let mut wire = Wire { bytes: update, at: 0 };
    let mut skeleton = Skeleton::default();
    for _ in 0..wire.count()? {
        let (count, client, mut clock) = (wire.count()?, wire.client()?, wire.count()?);
        let (first, starts_late) = (skeleton.blocks.len(), clock > 0);
        for _ in 0..count {
            let block = wire.block(clock)?;
            clock = wire.in_range(u64::from(clock) + u64::from(block.len))?;
            skeleton.blocks.extend((block.len > 0).then_some(block));
        }
        if starts_late {
            return Err(incomplete());
        }
        let history = History { blocks: first..skeleton.blocks.len(), end: clock };
        if skeleton.clients.insert(client, history).is_some() {
            return Err(wire.damaged("a client that was listed before"));
        }
    }
    let mut deletes_unknown = false;
    for _ in 0..wire.count()? {
        let client = wire.client()?;
        let known = skeleton.clients.get(&client).map_or(0, |history| history.end);
        for _ in 0..wire.count()? {
            let (clock, len) = (wire.count()?, wire.count()?);
            if len == 0 {
                return Err(wire.damaged("an empty deletion"));
            }
            deletes_unknown |= clock + len > known;
            skeleton.deletions.push((client, clock));
        }
    }
    if wire.at < update.len() {
        return Err(wire.damaged("more bytes after its end"));
    }
    if deletes_unknown { Err(incomplete()) } else { Ok(skeleton) }
}

struct Wire<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Wire<'a> {
    #[cold]
    fn damaged(&self, what: &str) -> Error {
        damaged(format_args!("it has {what} at byte {}", self.at))
    }

    fn take(&mut self, len: usize) -> Result<&'a [u8]> {
        let taken = self.bytes[self.at..].get(..len).ok_or_else(|| {
            let size = self.bytes.len();
            let message = format!("the Yjs update is cut short, or is no Yjs update: it ends after {size} bytes, before its content does");
            Error::new(ErrorKind::Truncated, message)
        })?;
        self.at += len;
        Ok(taken)
    }

    fn byte(&mut self) -> Result<u8> {
        Ok(self.take(1)?[0])
    }

    fn number(&mut self) -> Result<u64> {
        let mut number = 0;
        for shift in (0..63).step_by(7) {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(self.damaged("an endless number"))
    }

    /// yrs does signed 32-bit arithmetic on clocks.
    fn in_range(&self, number: u64) -> Result<u32> {
        i32::try_from(number)
            .map(i32::cast_unsigned)
            .map_err(|_| self.damaged("an impossible length"))
    }

    fn count(&mut self) -> Result<u32> {
        let number = self.number()?;
        self.in_range(number)
    }

    fn client(&mut self) -> Result<u64> {
        let client = self.number()?;
        if client >> 53 == 0 { Ok(client) } else { Err(self.damaged("an impossible client")) }
    }

    fn id(&mut self) -> Result<Id> {
        Ok((self.client()?, self.count()?))
    }

    fn string(&mut self) -> Result<&'a [u8]> {
        let len = self.count()?;
        self.take(len as usize)
    }

    fn block(&mut self, clock: u32) -> Result<Block<'a>> {
        let info = self.byte()?;
        let mut block =
            Block { clock, len: 0, content: Content::Collected, anchor: Anchor::None, name: None };
        match info {
            0 => return Ok(Block { len: self.count()?, ..block }),
            10 => return Err(incomplete()),
            _ => {}
        }
        let left = (info & 0x80 != 0).then(|| self.id()).transpose()?;
        let right = (info & 0x40 != 0).then(|| self.id()).transpose()?;
        if left.is_some() || right.is_some() {
            block.anchor = Anchor::Beside(left, right);
        } else {
            block.anchor = match self.count()? {
                1 => Anchor::Root(self.string()?),
                _ => Anchor::Inside(self.id()?),
            };
            block.name = (info & 0x20 != 0).then(|| self.string()).transpose()?;
        }
        if info & 0x1f == MARK {
            if block.name.is_some() {
                return Err(self.damaged("a mark in a map"));
            }
            block.name = Some(self.string()?);
        }
        (block.content, block.len) = self.content(info & 0x1f)?;
        Ok(block)
    }

    fn content(&mut self, kind: u8) -> Result<(Content, u32)> {
        Ok(match kind {
            1 => (Content::Deleted, self.count()?),
            2 => return Err(unsupported("JSON content from before Yjs 13")),
            3 => self.string().map(|_| (Content::Values, 1))?,
            4 => (Content::Text, utf16_len(self.string()?)),
            5 => self.string().map(|_| (Content::Text, 1))?,
            MARK => self.string().map(|_| (Content::Mark, 1))?,
            7 => match self.byte()? {
                0..=2 => (Content::OtherType, 1),
                3 => self.string().map(|_| (Content::XmlType, 1))?,
                4 | 6 => (Content::XmlType, 1),
                5 => return Err(unsupported("a Y.XmlHook")),
                7 => return Err(unsupported("a weak link")),
                _ => return Err(self.damaged("an unknown shared type")),
            },
            8 => {
                let count = self.count()?;
                (0..count).try_for_each(|_| self.any(0))?;
                (Content::Values, count)
            }
            9 => self.string().and_then(|_| self.any(0)).map(|()| (Content::Values, 1))?,
            _ => return Err(self.damaged("an unknown kind of content")),
        })
    }

    fn any(&mut self, depth: usize) -> Result<()> {
        match self.byte()? {
            120 | 121 | 126 | 127 => {}
            125 => _ = self.number()?,
            124 => _ = self.take(4)?,
            122 | 123 => _ = self.take(8)?,
            116 | 119 => _ = self.string()?,
            117 | 118 if depth >= MAX_DEPTH => return Err(too_deep()),
            117 => (0..self.count()?).try_for_each(|_| self.any(depth + 1))?,
            118 => (0..self.count()?)
                .try_for_each(|_| self.string().and_then(|_| self.any(depth + 1)))?,
            _ => return Err(self.damaged("an unknown kind of value")),
        }
        Ok(())
    }
}

/// The UTF-16 units in UTF-8 text, which is how Yjs measures it.
fn utf16_len(text: &[u8]) -> u32 {
    if text.is_ascii() {
        return text.len() as u32;
    }
    text.iter().map(|&byte| u32::from(byte & 0xc0 != 0x80) + u32::from(byte >= 0xf0)).sum()
}
