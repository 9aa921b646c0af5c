//! Fixtures, and a live document that edits are really applied to.

use serde_json::{Value, json};
use unfray::context::{Document, Edit, Profile, Reply, Request, View};
use unfray::{Error, ErrorKind};
use yrs::types::ToJson;
use yrs::updates::decoder::Decode;
use yrs::{
    Any, Doc, OffsetKind, Options, ReadTxn, StateVector, Transact, TransactionMut, Update, WriteTxn,
};
use yrs::{Array, Map, MapPrelim, TextPrelim, Xml, XmlElementPrelim, XmlFragment, XmlTextPrelim};

pub const MAP_SKETCH: &str = "17156075-0000-4000-8000-000000000005";
pub const MAP_EXTRUDE: &str = "b54cda26-0000-4000-8000-000000000006";
pub const MAP_XZ: &str = "daa66d13-0000-4000-8000-000000000003";
pub const MAP_POINT: &str = "cc623a9b-0000-4000-8000-000000000011";

pub fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../../tests/cases/yjs/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

pub fn fixture_json(name: &str) -> Value {
    serde_json::from_slice(&fixture(name)).unwrap()
}

pub struct Live {
    pub doc: Doc,
    pub profile: Profile,
}

impl Live {
    pub fn new(build: impl FnOnce(&mut TransactionMut)) -> Self {
        let doc =
            Doc::with_options(Options { offset_kind: OffsetKind::Utf16, ..Options::default() });
        build(&mut doc.transact_mut());
        Self { doc, profile: Profile::default() }
    }

    pub fn from_update(update: &[u8]) -> Self {
        Self::new(|txn| txn.apply_update(Update::decode_v1(update).unwrap()).unwrap())
    }

    pub fn open(name: &str) -> Self {
        Self::from_update(&fixture(&format!("{name}.bin")))
    }

    pub fn cad(name: &str) -> Self {
        Self::open(name).with(Profile::cad())
    }

    pub fn with(self, profile: Profile) -> Self {
        Self { profile, ..self }
    }

    /// An array `todos` of maps with a shared text and a null.
    pub fn todos(count: usize) -> Self {
        Self::new(|txn| {
            let todos = txn.get_or_insert_array("todos");
            for number in 1..=count {
                let todo = todos.push_back(txn, MapPrelim::from([("id", format!("t{number}"))]));
                todo.insert(txn, "notes", TextPrelim::new("some notes"));
                todo.insert(txn, "due", Any::Null);
            }
        })
    }

    /// The planes, then `count` sketches, each with an extrude that the next one sits on.
    pub fn tower(count: usize) -> Self {
        let live = Self::new(|txn| {
            let features = txn.get_or_insert_xml_fragment("features");
            for number in (1..=count).rev() {
                let (sketch, extrude) = (format!("s{number}"), format!("e{number}"));
                let plane =
                    if number == 1 { "xy".into() } else { format!("face:e{}:top", number - 1) };
                let made = features.push_front(txn, XmlElementPrelim::empty("extrude"));
                for (name, value) in
                    [("id", &*extrude), ("sketch", &sketch), ("distance", "5"), ("op", "add")]
                {
                    made.insert_attribute(txn, name, value);
                }
                let points =
                    json!([{"id": "p1", "x": number, "y": 0}, {"id": "p2", "x": 3, "y": 4}])
                        .to_string();
                let points = XmlElementPrelim::new("points", [XmlTextPrelim::new(points).into()]);
                let made =
                    features.push_front(txn, XmlElementPrelim::new("sketch", [points.into()]));
                made.insert_attribute(txn, "id", sketch);
                made.insert_attribute(txn, "plane", plane);
            }
            let plane = features.push_front(txn, XmlElementPrelim::empty("plane"));
            plane.insert_attribute(txn, "id", "xy");
            plane.insert_attribute(txn, "normal", "0,0,1");
        });
        live.with(Profile::cad())
    }

    pub fn update(&self) -> Vec<u8> {
        self.doc.transact().encode_state_as_update_v1(&StateVector::default())
    }

    pub fn document(&self) -> Document {
        Document::with_profile(&self.update(), &self.profile).unwrap()
    }

    pub fn text(&self) -> String {
        self.document().serialize()
    }

    /// A root map as yrs itself reads it.
    pub fn json(&self, root: &str) -> Value {
        let any: Any = self.doc.get_or_insert_map(root).to_json(&self.doc.transact());
        let mut json = String::new();
        any.to_json(&mut json);
        serde_json::from_str(&json).unwrap()
    }

    /// The ids in the serialised XML, in order.
    pub fn ids(&self) -> String {
        let text = self.text();
        let ids = text.split(" id=\"").skip(1).map(|rest| rest.split('"').next().unwrap());
        ids.collect::<Vec<_>>().join(" ")
    }

    pub fn view(&self, budget: impl Into<Option<usize>>) -> View {
        self.document().assemble(&Request::new("").budget(budget)).unwrap().view
    }

    pub fn merge(&self, update: &[u8]) {
        self.doc.transact_mut().apply_update(Update::decode_v1(update).unwrap()).unwrap();
    }

    pub fn try_apply<'a>(
        &self,
        reply: &'a str,
        view: impl Into<Option<&'a View>>,
    ) -> Result<Edit, Error> {
        let edit = self.document().apply(Reply::new(reply).view(view))?;
        self.merge(&edit.update);
        Ok(edit)
    }

    #[track_caller]
    pub fn apply<'a>(&self, reply: &'a str, view: impl Into<Option<&'a View>>) -> Edit {
        self.try_apply(reply, view).unwrap()
    }

    #[track_caller]
    pub fn change(&self, changes: Value) -> Edit {
        self.apply(&json!({"changes": changes}).to_string(), None)
    }

    #[track_caller]
    pub fn refuses(&self, changes: Value, because: &str) {
        assert_refused(
            self.try_apply(&json!({"changes": changes}).to_string(), None),
            ErrorKind::Invalid,
            because,
        );
    }

    #[track_caller]
    pub fn has(&self, part: &str) {
        let text = self.text();
        assert!(text.contains(part), "{part} is not in\n{text}");
    }
}

#[track_caller]
pub fn assert_refused<T: std::fmt::Debug>(
    result: Result<T, Error>,
    kind: ErrorKind,
    because: &str,
) {
    let error = result.unwrap_err();
    assert!(
        error.kind() == kind && error.message().contains(because),
        "{:?}: {error}",
        error.kind()
    );
}

/// `text` with the one `old` in it replaced.
#[track_caller]
pub fn edited(text: &str, old: &str, new: &str) -> String {
    assert_eq!(text.matches(old).count(), 1, "{old} in\n{text}");
    text.replace(old, new)
}

/// `text` without the one line that holds `part`.
#[track_caller]
pub fn without_line(text: &str, part: &str) -> String {
    assert_eq!(text.matches(part).count(), 1, "{part} in\n{text}");
    text.split_inclusive('\n').filter(|line| !line.contains(part)).collect()
}

pub fn modify(id: &str, attributes: Value) -> Value {
    json!({"type": "modify", "featureId": id, "attributes": attributes})
}

/// The events of well-formed XML, with each tag's attributes sorted.
pub fn xml_events(xml: &str) -> Vec<String> {
    use quick_xml::events::Event;
    let mut reader = quick_xml::Reader::from_str(xml);
    let (mut events, mut depth) = (Vec::new(), 0);
    loop {
        let event = reader.read_event().unwrap();
        depth +=
            i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)));
        events.push(match event {
            Event::Eof => break,
            Event::Start(tag) | Event::Empty(tag) => {
                let mut attributes: Vec<_> =
                    tag.attributes().map(|attribute| format!("{:?}", attribute.unwrap())).collect();
                attributes.sort();
                format!("{:?} {attributes:?}", tag.name())
            }
            other => format!("{other:?}"),
        });
    }
    assert_eq!(depth, 0, "{xml}");
    events
}
