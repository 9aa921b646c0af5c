//! A snapshot of a Yjs document.

use std::sync::{Arc, OnceLock};

use super::references::References;
use super::tree::{Element, Fields, Index, Value, layout};
use super::{Profile, RootType, invalid, xml, yjs};
use crate::{Error, ErrorKind, MAX_REPLY_BYTES, Result};

/// The most elements that one look-up returns.
pub(super) const MAX_LOOKUP: usize = 50;

/// A Yjs document at one moment, read through a [`Profile`]. It never changes: an edit comes back
/// as an update, for the live document.
pub struct Document {
    pub(super) update: Box<[u8]>,
    pub(super) profile: Profile,
    pub(super) roots: Fields,
    outline: OnceLock<Arc<Element>>,
    index: OnceLock<Index>,
    references: OnceLock<References>,
}

impl Document {
    /// Reads a whole document from an update in the v1 encoding, as `Y.encodeStateAsUpdate` gives.
    ///
    /// # Errors
    ///
    /// `Truncated` if the update is cut short or builds on changes that it does not hold, `Invalid`
    /// if it is damaged, and `Limit` past 256 MiB or 256 levels of nesting.
    pub fn new(update: &[u8]) -> Result<Self> {
        Self::with_profile(update, &Profile::default())
    }

    /// [`new`](Self::new), for a document of the app that `profile` describes.
    pub fn with_profile(update: &[u8], profile: &Profile) -> Result<Self> {
        Self::with_roots(update, profile, [])
    }

    /// [`with_profile`](Self::with_profile), with the types of the live document's roots. An update
    /// does not tell those of empty roots, and an edit needs them to add the first element.
    pub fn with_roots<'a>(
        update: &[u8],
        profile: &'a Profile,
        types: impl IntoIterator<Item = (&'a str, RootType)>,
    ) -> Result<Self> {
        if update.len() > MAX_REPLY_BYTES {
            let message =
                format!("the Yjs update is over the limit of {} MiB", MAX_REPLY_BYTES >> 20);
            return Err(Error::new(ErrorKind::Limit, message));
        }
        let names = &profile.spec.layout;
        let mut roots = yjs::read(update, &names.elements)?;
        // An update does not mention a root that was never written to.
        let is_unwritten = roots
            .keys()
            .all(|root| **root == names.meta || Some(&**root) == names.state.as_deref());
        let named = names.roots.iter().map(|(name, kind)| (&**name, *kind));
        names.declare(&mut roots, named.chain(types));
        let has_list = roots.contains_key(&*names.elements) || roots.contains_key(&*names.records);
        if is_unwritten && profile.is_strict() && !has_list {
            names.declare(&mut roots, [(&*names.elements, RootType::Xml)].into_iter());
        }
        Ok(Self {
            update: update.into(),
            profile: profile.clone(),
            roots,
            outline: OnceLock::new(),
            index: OnceLock::new(),
            references: OnceLock::new(),
        })
    }

    /// The profile that the document is read through.
    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    /// The document as XML if it has an XML fragment, and else as JSON. Equal documents give equal
    /// bytes, whatever their history.
    pub fn serialize(&self) -> String {
        if layout::is_xml(&self.roots) {
            xml::to_xml_document(self.outline())
        } else {
            Value::map(self.roots.clone()).pretty_json()
        }
    }

    /// The XML of the element with this id or `_key`, and of the siblings after it, `count` in all
    /// (at most 50). This answers a model's call of [`Profile::lookup_tool`].
    ///
    /// # Errors
    ///
    /// `NotFound` if nothing has that name.
    pub fn lookup(&self, id: &str, count: usize) -> Result<String> {
        let index = self.index();
        let slot = index.find(id).ok_or_else(|| {
            Error::new(
                ErrorKind::NotFound,
                format!("the document has no {} {id:?}", self.profile.spec.noun),
            )
        })?;
        if count == 0 {
            return Err(invalid("count must be at least 1"));
        }
        let found = [slot].into_iter().chain(index.later_siblings(slot));
        Ok(found.take(count.min(MAX_LOOKUP)).map(|slot| xml::to_xml(&index.keyed(slot))).collect())
    }

    pub(super) fn outline(&self) -> &Arc<Element> {
        self.outline.get_or_init(|| self.profile.spec.layout.outline(&self.roots))
    }

    pub(super) fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::new(self.outline()))
    }

    pub(super) fn references(&self) -> &References {
        self.references.get_or_init(|| References::new(&self.profile, self.index()))
    }

    pub(super) fn state(&self) -> Option<&Value> {
        self.profile.spec.layout.state(&self.roots)
    }
}

impl std::fmt::Debug for Document {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Document").field("roots", &self.roots.keys()).finish_non_exhaustive()
    }
}
