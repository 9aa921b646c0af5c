//! From an update to a tree.

use std::sync::Arc;

use yrs::branch::{Branch, BranchID, BranchPtr};
use yrs::types::text::YChange;
use yrs::updates::decoder::Decode;
use yrs::{Any, Array, ArrayRef, ClientID, Doc, Map, MapRef, Number, OffsetKind, Options, Out};
use yrs::{ReadTxn, Text as _, TextRef, Transact, Transaction, Update};

use super::check::{Usage, check};
use super::wire::{damaged, incomplete};
use crate::Result;
use crate::context::tree::{Child, Element, Fields, Home, Run, Shape, Text, Value, sort_fields};

/// The root names of y-prosemirror and Tiptap, which are XML even while they are empty.
const EDITOR_ROOTS: [&str; 2] = ["prosemirror", "default"];

/// The yrs document for an update that [`read`] has accepted. Its changes will be `client`'s.
pub(crate) fn load(update: &[u8], client: u32) -> Result<Doc> {
    let mut options = Options::with_client_id(ClientID::new(client.into()));
    // Yjs counts UTF-16 units, where yrs would count bytes.
    options.offset_kind = OffsetKind::Utf16;
    let doc = Doc::with_options(options);
    let mut txn = doc.transact_mut();
    txn.apply_update(Update::decode_v1(update).map_err(damaged)?).map_err(damaged)?;
    if txn.has_missing_updates() {
        return Err(incomplete());
    }
    drop(txn);
    Ok(doc)
}

/// The roots of the document in `update`, sorted by name. `xml_root` is XML even while it is empty.
pub(crate) fn read(update: &[u8], xml_root: &str) -> Result<Fields> {
    let usages = check(update)?;
    let doc = load(update, 0)?;
    let reader = Reader { txn: doc.transact() };
    let mut roots = Fields::new();
    for (name, _) in reader.txn.root_refs() {
        let Some(branch) = BranchID::get_root(&reader.txn, name) else { continue };
        let is_xml = name == xml_root || EDITOR_ROOTS.contains(&name);
        let usage = usages.get(name.as_bytes()).copied().unwrap_or_default();
        roots.insert(name.into(), reader.root(branch, usage, is_xml));
    }
    roots.sort_unstable_keys();
    Ok(roots)
}

struct Reader<'doc> {
    txn: Transaction<'doc>,
}

impl Reader<'_> {
    fn root(&self, branch: BranchPtr, usage: Usage, is_xml: bool) -> Value {
        // Whether deleted content still tells its type depends on garbage collection, which
        // differs between copies of one document. So an empty root is judged by its name alone.
        match usage {
            Usage { any: false, .. } => self.map(branch),
            _ if branch.len() == 0 && is_xml => self.element(branch, "".into(), Shape::Fragment),
            _ if branch.len() == 0 => self.list(branch),
            Usage { text: true, .. } => self.text(branch, false),
            Usage { xml: true, values: false, .. } => {
                self.element(branch, "".into(), Shape::Fragment)
            }
            _ => self.list(branch),
        }
    }

    fn value(&self, out: Out) -> Value {
        let pointer = |branch: &Branch| BranchPtr::from(branch);
        match out {
            Out::Any(any) => plain(&any),
            Out::YText(text) => self.text(pointer(text.as_ref()), false),
            Out::YXmlText(text) => self.text(pointer(text.as_ref()), true),
            Out::YArray(array) => self.list(pointer(array.as_ref())),
            Out::YMap(map) => self.map(pointer(map.as_ref())),
            Out::YXmlElement(xml) => {
                self.element(pointer(xml.as_ref()), xml.tag().clone(), Shape::Xml)
            }
            Out::YXmlFragment(xml) => {
                self.element(pointer(xml.as_ref()), "".into(), Shape::Fragment)
            }
            Out::YDoc(doc) => Value::Subdocument(doc.guid()),
            _ => Value::Null,
        }
    }

    fn fields(&self, branch: BranchPtr) -> Fields {
        let map = MapRef::from(branch);
        let defined =
            map.iter(&self.txn).filter(|(_, out)| !matches!(out, Out::Any(Any::Undefined)));
        defined.map(|(key, out)| (key.into(), self.value(out))).collect()
    }

    fn attributes(&self, branch: BranchPtr) -> Fields {
        let mut attributes = self.fields(branch);
        sort_fields(&mut attributes);
        attributes
    }

    fn items(&self, branch: BranchPtr) -> impl Iterator<Item = Value> {
        ArrayRef::from(branch).iter(&self.txn).map(|out| self.value(out))
    }

    fn map(&self, branch: BranchPtr) -> Value {
        let mut fields = self.fields(branch);
        fields.sort_unstable_keys();
        Value::Map(home(branch), fields.into())
    }

    fn list(&self, branch: BranchPtr) -> Value {
        Value::List(home(branch), Arc::new(self.items(branch).collect()))
    }

    fn element(&self, branch: BranchPtr, tag: Arc<str>, shape: Shape) -> Value {
        let children = self.items(branch).map(Child::from_value).collect();
        let element = Element::new(tag, shape, home(branch), children);
        Value::Xml(Element { attributes: self.attributes(branch), ..element }.into())
    }

    fn text(&self, branch: BranchPtr, is_xml: bool) -> Value {
        let mut runs: Vec<Run> = Vec::new();
        let mut pieces = TextRef::from(branch)
            .diff(&self.txn, YChange::identity)
            .into_iter()
            .map(|piece| {
                let marks = piece.attributes.iter().flat_map(|marks| marks.iter());
                let mut marks: Fields =
                    marks.map(|(name, value)| (name.clone(), plain(value))).collect();
                marks.sort_unstable_keys();
                Run { content: self.value(piece.insert), marks }
            })
            .peekable();
        while let Some(mut run) = pieces.next() {
            // Where a run is split depends on the history of the text, which must not show.
            let mut joined = String::new();
            while let Some(next) = pieces.next_if(|next| {
                run.content.as_str().and(next.content.as_str()).is_some() && run.marks == next.marks
            }) {
                joined += &next.content.text();
            }
            if !joined.is_empty() {
                run.content = Value::String((run.content.text() + &*joined).into());
            }
            runs.push(run);
        }
        Value::Text(
            Text { home: home(branch), is_xml, attributes: self.attributes(branch), runs }.into(),
        )
    }
}

fn home(branch: BranchPtr) -> Home {
    match branch.id() {
        BranchID::Nested(id) => Home::Stored(id),
        BranchID::Root(_) => Home::New,
    }
}

fn plain(any: &Any) -> Value {
    match any {
        Any::Null | Any::Undefined => Value::Null,
        Any::Bool(truth) => Value::Bool(*truth),
        Any::Number(Number::Int(number)) => Value::Number(number.to_string().into()),
        Any::Number(Number::Float(number)) => Value::float(*number),
        Any::String(text) => Value::String(text.clone()),
        Any::Buffer(bytes) => Value::Bytes(bytes.clone()),
        Any::Array(items) => Value::list(items.iter().map(plain).collect()),
        Any::Map(fields) => {
            let defined = fields.iter().filter(|(_, value)| **value != Any::Undefined);
            let mut fields: Fields =
                defined.map(|(key, value)| (key.as_str().into(), plain(value))).collect();
            fields.sort_unstable_keys();
            Value::map(fields)
        }
    }
}
