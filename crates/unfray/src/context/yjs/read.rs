//! From an update to a tree.

use std::cmp::Ordering;
use std::collections::HashSet;

use yrs::branch::{Branch, BranchID, BranchPtr};
use yrs::types::text::YChange;
use yrs::updates::decoder::Decode;
use yrs::{Any, Array, ArrayRef, ClientID, Doc, Map, MapRef, Number, OffsetKind, Options, Out};
use yrs::{ReadTxn, Text as _, TextRef, Transact, Transaction, Update};

use super::check::{Usage, check};
use super::wire::{damaged, incomplete};
use crate::Result;
use crate::context::tree::{
    Child, Element, Fields, Home, Run, Shape, Str, Text, Value, attribute_order,
};

/// The root names of y-prosemirror and Tiptap, which are XML even while they are empty.
const EDITOR_ROOTS: [&str; 2] = ["prosemirror", "default"];

/// The yrs document for an update that [`read`] has accepted. Its changes will be `client`'s.
pub(crate) fn load(update: &[u8], client: u32) -> Result<Doc> {
    let mut options = Options::with_client_id(ClientID::new(client.into()));
    // Yjs counts UTF-16 units, where yrs would count bytes.
    options.offset_kind = OffsetKind::Utf16;
    // Tidying would change this copy in ways that the update of an edit does not carry.
    (options.cleanup_formatting, options.skip_gc) = (false, true);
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
    let txn = doc.transact();
    let mut reader = Reader { txn: &txn, names: HashSet::default() };
    let mut roots = Fields::default();
    for (name, _) in txn.root_refs() {
        let Some(branch) = BranchID::get_root(&txn, name) else { continue };
        let is_xml = name == xml_root || EDITOR_ROOTS.contains(&name);
        let usage = usages.get(name.as_bytes()).copied().unwrap_or_default();
        roots.insert(name.into(), reader.root(branch, usage, is_xml));
    }
    roots.sort_unstable_keys();
    Ok(roots)
}

struct Reader<'a> {
    txn: &'a Transaction<'a>,
    /// The keys and tags so far. Records repeat them, and sharing one is cheaper than allocating it.
    names: HashSet<Str, foldhash::fast::RandomState>,
}

impl Reader<'_> {
    fn root(&mut self, branch: BranchPtr, usage: Usage, is_xml: bool) -> Value {
        // Whether deleted content still tells its type depends on garbage collection, which
        // differs between copies of one document. So an empty root is judged by its name alone.
        match usage {
            Usage { any: false, .. } => self.map(branch),
            _ if branch.len() == 0 && is_xml => self.element(branch, "", Shape::Fragment),
            _ if branch.len() == 0 => self.list(branch),
            Usage { text: true, .. } => self.text(branch, false),
            Usage { xml: true, values: false, .. } => self.element(branch, "", Shape::Fragment),
            _ => self.list(branch),
        }
    }

    fn value(&mut self, out: Out) -> Value {
        let pointer = |branch: &Branch| BranchPtr::from(branch);
        match out {
            Out::Any(any) => plain(&any),
            Out::YText(text) => self.text(pointer(text.as_ref()), false),
            Out::YXmlText(text) => self.text(pointer(text.as_ref()), true),
            Out::YArray(array) => self.list(pointer(array.as_ref())),
            Out::YMap(map) => self.map(pointer(map.as_ref())),
            Out::YXmlElement(xml) => self.element(pointer(xml.as_ref()), xml.tag(), Shape::Xml),
            Out::YXmlFragment(xml) => self.element(pointer(xml.as_ref()), "", Shape::Fragment),
            Out::YDoc(doc) => Value::Subdocument(doc.guid()),
            _ => Value::Null,
        }
    }

    fn fields(&mut self, branch: BranchPtr, order: fn(&str, &str) -> Ordering) -> Fields {
        let map = MapRef::from(branch);
        let defined =
            map.iter(self.txn).filter(|(_, out)| !matches!(out, Out::Any(Any::Undefined)));
        let mut entries: Vec<(&str, Out)> = defined.collect();
        entries.sort_unstable_by(|(a, _), (b, _)| order(a, b));
        entries.into_iter().map(|(key, out)| (self.name(key), self.value(out))).collect()
    }

    fn name(&mut self, key: &str) -> Str {
        self.names.get(key).cloned().unwrap_or_else(|| {
            let key = Str::from(key);
            self.names.insert(key.clone());
            key
        })
    }

    fn items<T>(&mut self, branch: BranchPtr, convert: fn(Value) -> T) -> Vec<T> {
        // Only values that are really there count towards this length.
        let mut items = Vec::with_capacity(branch.len() as usize);
        items.extend(ArrayRef::from(branch).iter(self.txn).map(|out| convert(self.value(out))));
        items
    }

    fn map(&mut self, branch: BranchPtr) -> Value {
        Value::Map(home(branch), self.fields(branch, str::cmp).into())
    }

    fn list(&mut self, branch: BranchPtr) -> Value {
        Value::List(home(branch), self.items(branch, |item| item).into())
    }

    fn element(&mut self, branch: BranchPtr, tag: &str, shape: Shape) -> Value {
        let attributes = self.fields(branch, attribute_order);
        let children = self.items(branch, Child::from_value);
        Value::Xml(
            Element { attributes, ..Element::new(self.name(tag), shape, home(branch), children) }
                .into(),
        )
    }

    fn text(&mut self, branch: BranchPtr, is_xml: bool) -> Value {
        let pieces = TextRef::from(branch).diff(self.txn, YChange::identity);
        let runs = pieces.into_iter().map(|piece| {
            let marks = piece.attributes.iter().flat_map(|marks| marks.iter());
            let mut marks: Fields =
                marks.map(|(name, value)| (name.clone(), plain(value))).collect();
            marks.sort_unstable_keys();
            Run { content: self.value(piece.insert), marks }
        });
        let (runs, attributes) = (joined(runs.collect()), self.fields(branch, attribute_order));
        Value::Text(Text { home: home(branch), is_xml, attributes, runs }.into())
    }
}

/// Where yrs splits a run depends on the history of the text, which must not show.
fn joined(runs: Vec<Run>) -> Vec<Run> {
    if runs.len() < 2 {
        return runs;
    }
    let is_same = |a: &Run, b: &Run| {
        a.content.as_str().and(b.content.as_str()).is_some() && a.marks == b.marks
    };
    let join = |runs: &[Run]| match runs {
        [run] => run.clone(),
        _ => {
            let text: String = runs.iter().filter_map(|run| run.content.as_str()).collect();
            Run { content: Value::String(text.into()), marks: runs[0].marks.clone() }
        }
    };
    runs.chunk_by(is_same).map(join).collect()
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
