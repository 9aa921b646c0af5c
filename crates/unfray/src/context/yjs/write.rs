//! From two trees to the smallest update that turns one into the other.
//!
//! A new shared type is inserted empty and then filled by the same code that updates an old one.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use yrs::branch::BranchPtr;
use yrs::types::xml::XmlDeltaPrelim;
use yrs::{Any, ArrayPrelim, ClientID, In, Map, MapPrelim, MapRef, Number, Out};
use yrs::{TextPrelim, Transact, TransactionMut, WriteTxn};
use yrs::{XmlElementPrelim, XmlFragmentPrelim};

use super::load;
use crate::context::invalid;
use crate::context::tree::{Child, Fields, Home, Shape, Value};
use crate::{Error, MAX_DEPTH, Result};

/// The update that turns `old`, the roots of the document in `update`, into `new`.
/// `edit` is any text that tells this edit from others.
pub(crate) fn write(update: &[u8], old: &Fields, new: &Fields, edit: &str) -> Result<Vec<u8>> {
    let doc = load(update, fresh_client(update, edit))?;
    let mut writer = Writer { txn: doc.transact_mut(), depth: 0 };
    for (name, root) in new {
        let before = old.get(name);
        if root.home() == Home::Plain || before.is_some_and(|before| !is_same_type(before, root)) {
            return Err(invalid(format!(
                "<{name}> is a root of the document, so its type cannot change"
            )));
        }
        // Every shared type is the same branch to yrs, so any one accessor reaches any root.
        let branch = BranchPtr::from(writer.txn.get_or_insert_map(name.clone()).as_ref());
        writer.update(branch, before, root)?;
    }
    Ok(writer.txn.encode_update_v1())
}

/// A client id that no other edit uses: two edits under one id would corrupt the document.
fn fresh_client(update: &[u8], edit: &str) -> u32 {
    let taken = super::wire::scan(update).map(|skeleton| skeleton.clients).unwrap_or_default();
    // Forked processes draw the same random numbers, so the document and the edit count too.
    let mut hasher = DefaultHasher::new();
    (update, edit).hash(&mut hasher);
    loop {
        ClientID::random().hash(&mut hasher);
        // Yjs itself draws 32 bits, and older readers expect no more.
        let client = hasher.finish() as u32;
        if !taken.contains_key(&client.into()) {
            return client;
        }
    }
}

pub(super) struct Writer<'doc> {
    pub txn: TransactionMut<'doc>,
    /// How many shared types hold the one that is being written.
    depth: usize,
}

impl Writer<'_> {
    /// Makes the shared type at `branch`, which holds `old` or is empty, hold `new`.
    pub fn update(&mut self, branch: BranchPtr, old: Option<&Value>, new: &Value) -> Result<()> {
        let none = Fields::default();
        match (old, new) {
            (Some(Value::Map(_, a)), Value::Map(_, b)) if Arc::ptr_eq(a, b) => Ok(()),
            (Some(Value::Xml(a)), Value::Xml(b)) if Arc::ptr_eq(a, b) => Ok(()),
            (_, Value::Map(_, new)) => {
                self.fields(branch, old.and_then(Value::as_map).unwrap_or(&none), new)
            }
            (_, Value::List(_, new)) => {
                self.sequence(branch, old.and_then(Value::as_list).unwrap_or_default(), new)
            }
            (_, Value::Text(new)) => {
                let old = if let Some(Value::Text(old)) = old { Some(&**old) } else { None };
                self.fields(branch, old.map_or(&none, |old| &old.attributes), &new.attributes)?;
                self.text(branch, old.map_or(&[], |old| &old.runs), &new.runs)
            }
            (_, Value::Xml(new)) => {
                let old = if let Some(Value::Xml(old)) = old { Some(&**old) } else { None };
                let values = |children: &[Child]| {
                    Vec::from_iter(children.iter().filter_map(Child::to_value))
                };
                self.fields(branch, old.map_or(&none, |old| &old.attributes), &new.attributes)?;
                self.sequence(
                    branch,
                    &values(old.map_or(&[], |old| &old.children)),
                    &values(&new.children),
                )
            }
            _ => Ok(()),
        }
    }

    /// Updates what `out` refers to, if it is a shared type.
    pub fn descend(&mut self, out: &Out, old: Option<&Value>, new: &Value) -> Result<()> {
        let Some(branch) = out.try_branch() else { return Ok(()) };
        if old.is_none() && self.depth >= MAX_DEPTH {
            return Err(too_deep());
        }
        self.depth += 1;
        self.update(branch.into(), old, new)?;
        self.depth -= 1;
        Ok(())
    }

    fn fields(&mut self, branch: BranchPtr, old: &Fields, new: &Fields) -> Result<()> {
        let map = MapRef::from(branch);
        for key in old.keys().filter(|key| !new.contains_key(*key)) {
            map.remove(&mut self.txn, key);
        }
        for (key, value) in new {
            let before = old.get(key);
            if before.is_some_and(|before| is_same_type(before, value)) {
                if let Some(out) = map.get(&self.txn, key) {
                    self.descend(&out, before, value)?;
                }
            } else if before != Some(value) {
                let out = map.insert(&mut self.txn, key.clone(), seed(value)?);
                self.descend(&out, None, value)?;
            }
        }
        Ok(())
    }
}

/// Whether the shared type that holds `old` can be made to hold `new`.
pub(super) fn is_same_type(old: &Value, new: &Value) -> bool {
    old.home() != Home::Plain
        && new.home() != Home::Plain
        && match (old, new) {
            (Value::Xml(old), Value::Xml(new)) => {
                matches!(new.shape, Shape::Fragment) || old.tag == new.tag
            }
            _ => std::mem::discriminant(old) == std::mem::discriminant(new),
        }
}

/// A plain value as it is, and a shared type empty.
pub(super) fn seed(value: &Value) -> Result<In> {
    Ok(match value {
        _ if value.home() == Home::Plain => In::Any(any(value)?),
        Value::List(..) => In::Array(ArrayPrelim::default()),
        Value::Text(text) if text.is_xml => In::XmlText(XmlDeltaPrelim::default()),
        Value::Text(_) => TextPrelim::new("").into(),
        Value::Xml(xml) if matches!(xml.shape, Shape::Fragment) => {
            In::XmlFragment(XmlFragmentPrelim::default())
        }
        Value::Xml(xml) => In::XmlElement(XmlElementPrelim::empty(xml.tag.clone())),
        _ => In::Map(MapPrelim::default()),
    })
}

/// The refusal of an edit after which the document could not be read again.
fn too_deep() -> Error {
    invalid(format!("the edit would nest the document more than {MAX_DEPTH} deep"))
}

pub(super) fn any(value: &Value) -> Result<Any> {
    any_within(value, MAX_DEPTH)
}

fn any_within(value: &Value, levels: usize) -> Result<Any> {
    let any = |inner| any_within(inner, levels - 1);
    Ok(match value {
        Value::List(..) | Value::Map(..) if levels == 0 => return Err(too_deep()),
        Value::Null => Any::Null,
        Value::Bool(truth) => Any::Bool(*truth),
        Value::Number(digits) => Any::Number(number(digits)?),
        Value::String(text) => Any::String(text.clone()),
        Value::Bytes(bytes) => Any::Buffer(bytes.clone()),
        Value::List(_, items) => Any::Array(items.iter().map(any).collect::<Result<_>>()?),
        Value::Map(_, fields) => {
            let fields = fields.iter().map(|(key, value)| Ok((key.to_string(), any(value)?)));
            Any::Map(Arc::new(fields.collect::<Result<HashMap<_, _>>>()?))
        }
        Value::Subdocument(_) | Value::Text(_) | Value::Xml(_) => {
            return Err(invalid(format!("{} cannot be moved or copied", value.json())));
        }
    })
}

fn number(digits: &str) -> Result<Number> {
    if let Ok(integer) = digits.parse() {
        return Ok(Number::Int(integer));
    }
    let is_exact = |float: &f64| match Value::float(*float) {
        Value::Number(spelt) => {
            *spelt == *digits || (float.is_finite() && digits.contains(['.', 'e', 'E']))
        }
        _ => false,
    };
    let float = digits.parse().ok().filter(is_exact);
    float
        .map(Number::Float)
        .ok_or_else(|| invalid(format!("{digits} is too large for a Yjs document")))
}
