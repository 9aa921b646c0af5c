//! What holds for any document. The seeds are fixed, so every run tries the same cases.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use unfray::ErrorKind;
use unfray::context::{Document, Reply, Request};
use yrs::updates::decoder::Decode;
use yrs::{
    Any, Array, ArrayPrelim, In, Map, MapPrelim, Text, TextPrelim, TransactionMut, WriteTxn,
};
use yrs::{Transact, Update, Xml, XmlElementPrelim, XmlFragment, XmlTextPrelim};

use crate::support::*;

fn config(cases: u32) -> ProptestConfig {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |cases| cases.parse().unwrap());
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(9),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

#[derive(Clone, Debug)]
enum Node {
    Text(Vec<(String, u8)>),
    Element { tag: &'static str, id: Option<u8>, note: Option<String>, children: Vec<Node> },
}

const TAME: &[&str] =
    &["bolt", "nut", " ", " ", "é", "🔩", "螺栓", "<", "&", "\"", "7", ", ", "```"];
const WILD: &[&str] = &[
    "bolt", " ", "\n", "\r", "\t", "\0", "\u{ffff}", "🔩", "螺", "]]>", "&amp;", "...", "…",
    "{{x}}", "```", "[1]", "<model>", "</think>",
];

fn text(
    pieces: &'static [&'static str],
    most_repeats: usize,
) -> impl Strategy<Value = String> + Clone {
    let repeats = prop_oneof![12 => Just(1), 1 => 1..=most_repeats];
    (vec(select(pieces), 1..8), repeats)
        .prop_map(|(pieces, repeats)| pieces.concat().repeat(repeats))
}

fn nodes(
    pieces: &'static [&'static str],
    most_repeats: usize,
    most: usize,
) -> impl Strategy<Value = Vec<Node>> {
    let text = text(pieces, most_repeats);
    let element = |children: BoxedStrategy<Vec<Node>>, text| {
        (
            select(&["p", "box", "a b"][..]),
            proptest::option::of(0..40u8),
            proptest::option::of(text),
            children,
        )
            .prop_map(|(tag, id, note, children)| Node::Element {
                tag,
                id,
                note,
                children,
            })
    };
    let runs = vec((text.clone(), 0..6u8), 1..4).prop_map(Node::Text);
    let inline =
        vec(prop_oneof![3 => runs, 1 => element(Just(Vec::new()).boxed(), text.clone())], 0..3);
    let leaf = element(inline.boxed(), text.clone());
    vec(
        leaf.prop_recursive(2, 12, 4, move |inner| element(vec(inner, 0..4).boxed(), text.clone())),
        0..most,
    )
}

fn fill(txn: &mut TransactionMut, parent: &impl XmlFragment, nodes: &[Node]) {
    for node in nodes {
        match node {
            Node::Text(runs) => {
                let text = parent.push_back(txn, XmlTextPrelim::new(""));
                for (characters, marks) in runs {
                    let link = Any::from_json(&format!("{{\"href\": \"{marks}\"}}")).unwrap();
                    let all =
                        [("em", Any::from_json("{}").unwrap(), [1, 3]), ("link", link, [2, 3])];
                    let marks = all
                        .into_iter()
                        .filter(|mark| mark.2.contains(marks))
                        .map(|(name, value, _)| (name.into(), value));
                    let end = text.len(txn);
                    text.insert_with_attributes(txn, end, characters, marks.collect());
                }
            }
            Node::Element { tag, id, note, children } => {
                let element = parent.push_back(txn, XmlElementPrelim::empty(*tag));
                id.map(|id| element.insert_attribute(txn, "id", format!("n{id}")));
                note.clone().map(|note| element.insert_attribute(txn, "note", note));
                fill(txn, &element, children);
            }
        }
    }
}

fn xml_document(nodes: &[Node]) -> Live {
    Live::new(|txn| {
        let root = txn.get_or_insert_xml_fragment("features");
        // XML spells marks and elements alike, so the document must know which name is which.
        let marked = |tag| Node::Element {
            tag,
            id: None,
            note: None,
            children: vec![Node::Text(vec![("x".into(), 3)])],
        };
        fill(txn, &root, &["p", "box", "a b"].map(marked));
        fill(txn, &root, nodes);
    })
}

fn value() -> impl Strategy<Value = In> {
    let scalar = prop_oneof![
        text(WILD, 300).prop_map(Any::from),
        any::<f64>().prop_map(Any::from),
        any::<i64>().prop_map(Any::from),
        select(vec![
            Any::Null,
            Any::Undefined,
            Any::Bool(true),
            Any::from(f64::NAN),
            Any::Buffer([1, 2].into()),
            Any::from_json("[{\"id\": \"a\"}]").unwrap()
        ]),
    ];
    let leaf = prop_oneof![4 => scalar.prop_map(In::Any), 1 => text(WILD, 300).prop_map(|text| TextPrelim::new(text).into())];
    leaf.prop_recursive(3, 40, 6, |inner| {
        let field = prop_oneof![
            3 => (select(&["type", "name", "a", "b c", "meta", "model"][..]), inner.clone()),
            1 => (Just("id"), text(WILD, 1).prop_map(|id| In::Any(id.into()))),
        ];
        let field =
            field.prop_filter("a type becomes a tag, which is never shortened", |(key, value)| {
                *key != "type" || !matches!(value, In::Any(Any::String(tag)) if tag.len() > 50)
            });
        let map = vec(field, 0..6).prop_map(|fields| In::Map(MapPrelim::from_iter(fields)));
        prop_oneof![
            map.clone(),
            vec(prop_oneof![3 => map, 1 => inner], 0..6)
                .prop_map(|items| In::Array(ArrayPrelim::from(items)))
        ]
    })
}

fn any_update() -> impl Strategy<Value = Vec<u8>> {
    let data = (vec(value(), 0..12), vec(value(), 0..6)).prop_map(|(entries, items)| {
        Live::new(|txn| {
            let (map, list) = (txn.get_or_insert_map("data"), txn.get_or_insert_array("list"));
            entries
                .into_iter()
                .enumerate()
                .for_each(|(at, value)| _ = map.insert(txn, format!("k{at}"), value));
            items.into_iter().for_each(|value| _ = list.push_back(txn, value));
        })
        .update()
    });
    prop_oneof![
        3 => nodes(WILD, 300, 25).prop_map(|nodes| xml_document(&nodes).update()),
        2 => data,
        1 => (1..150usize).prop_map(|count| Live::tower(count).update()),
        1 => select(&["bracket.bin", "awkward.bin", "richtext.bin", "maps.bin"][..]).prop_map(fixture),
    ]
}

/// Removes the ids that occur twice, which an edit may not bring.
fn with_unique_ids(nodes: &mut [Node], used: &mut Vec<u8>) {
    for node in nodes {
        if let Node::Element { id, children, .. } = node {
            *id = id.filter(|id| !used.contains(id));
            used.extend(*id);
            with_unique_ids(children, used);
        }
    }
}

proptest! {
    #![proptest_config(config(150))]

    #[test]
    fn a_prompt_fits_or_is_refused_and_what_it_shows_changes_nothing(
        update in any_update(),
        budget in prop_oneof![200..900usize, 200..4000usize],
        selected in proptest::option::of(0..40u8),
    ) {
        let document = Document::new(&update).unwrap();
        let selection = serde_json::json!(selected.map(|id| [format!("n{id}"), format!("e{id}")]));
        let prompt = match document.assemble(&Request::new("Tidy up").selection(&selection).budget(budget)) {
            Ok(prompt) => prompt,
            Err(error) => {
                prop_assert_eq!(error.kind(), ErrorKind::Limit);
                return Ok(());
            }
        };
        let (tokens, xml) = (tiktoken_rs::o200k_base_singleton().encode_ordinary(&prompt.text).len(), prompt.view.xml());
        prop_assert!(tokens <= budget && (prompt.shrunk.is_empty() || tokens * 4 >= budget * 3), "{tokens} of {budget}\n{xml}");
        prop_assert!(prompt.text.contains(xml) && !xml_events(xml).is_empty());
        for view in [Some(&prompt.view), None] {
            let edit = document.apply(Reply::new(&prompt.parts[2].text).view(view));
            prop_assert!(edit.as_ref().is_ok_and(|edit| edit.update == [0, 0]), "{edit:?} with a view: {}\n{xml}", view.is_some());
        }
        let edit = document.apply(&*document.serialize());
        prop_assert!(edit.as_ref().is_ok_and(|edit| edit.update == [0, 0]) || document.serialize() == "{}\n", "{edit:?}");
    }

    #[test]
    fn an_edit_touches_nothing_else(update in any_update()) {
        let live = Live::from_update(&update);
        live.doc.get_or_insert_map("extra").insert(&mut live.doc.transact_mut(), "count", 1);
        let edit = live.change(serde_json::json!([modify("extra", serde_json::json!({"count": 2}))]));
        prop_assert!(edit.update.len() < 45, "{:?}", Update::decode_v1(&edit.update));
    }

    #[test]
    fn any_document_can_be_edited_into_any_other(mut before in nodes(TAME, 1, 6), mut after in nodes(TAME, 1, 6), shared in 0..4usize) {
        after.extend(before.iter().rev().take(shared).cloned());
        with_unique_ids(&mut before, &mut Vec::new());
        with_unique_ids(&mut after, &mut Vec::new());
        let (live, wanted) = (xml_document(&before), xml_document(&after).text());
        let (view, start) = (live.view(None), live.text());
        let edit = live.try_apply(&wanted, &view);
        prop_assert!(edit.is_ok(), "{edit:?}\n{start}\n{wanted}");
        prop_assert!(live.text() == wanted, "\n{start}\n{wanted}\n{}", live.text());
    }
}

proptest! {
    #![proptest_config(config(3000))]

    #[test]
    fn a_damaged_update_is_refused_or_read_but_never_panics(
        name in select(&["awkward.bin", "richtext.bin", "maps.bin"][..]),
        damage in vec((any::<prop::sample::Index>(), prop_oneof![any::<u8>(), 0..12u8]), 1..4),
    ) {
        let mut update = fixture(name);
        for (at, byte) in damage {
            *at.get_mut(&mut update) = byte;
        }
        if let Ok(document) = Document::new(&update) {
            let view = document.assemble(&Request::new("").uncounted()).unwrap().view;
            prop_assert_eq!(&document.apply(Reply::new(view.xml()).view(&view)).unwrap().update, &[0, 0]);
            // Writing must be as safe as reading. The edit itself may well be refused.
            let _ = document.apply(Reply::new(&view.xml().replace("e ", "E ").replace("0,", "1,").replace("bolts", "")).view(&view));
        }
    }
}
