//! An edit, and another that someone makes at the same moment.

use serde_json::{Value, json};
use unfray::ErrorKind;
use unfray::context::{Reply, Request, View};
use yrs::{
    Any, Array, MapPrelim, Transact, WriteTxn, Xml, XmlElementPrelim, XmlFragment, XmlTextPrelim,
};

use crate::support::*;

/// A box for each letter. A capital one holds three more.
fn boxes(ids: &str) -> Live {
    Live::new(|txn| {
        let features = txn.get_or_insert_xml_fragment("features");
        for id in ids.chars() {
            let element = features.push_back(txn, XmlElementPrelim::empty("box"));
            element.insert_attribute(txn, "id", id.to_string());
            for _ in (0..3).filter(|_| id.is_uppercase()) {
                element.push_back(txn, XmlElementPrelim::empty("lid"));
            }
        }
    })
}

fn reorder(id: &str, after: impl Into<Value>) -> Value {
    json!({"type": "reorder", "featureId": id, "afterFeatureId": after.into()})
}

/// Applies `reply` while someone marks every element, and gives the ids of those that lose the mark.
fn remade(live: &Live, reply: &str) -> String {
    let (document, view) = (live.document(), live.view(None));
    let ids = |xml: &str, filter: &dyn Fn(&&str) -> bool| {
        let lines = xml.lines().filter(filter).filter_map(|line| line.split(" id=\"").nth(1));
        lines.map(|rest| rest[..1].to_owned()).collect::<Vec<_>>()
    };
    let marks = ids(view.xml(), &|_| true).into_iter().map(|id| modify(&id, json!({"mark": "x"})));
    live.change(marks.collect());
    live.merge(&document.apply(Reply::new(reply).view(&view)).unwrap().update);
    ids(live.view(None).xml(), &|line| !line.contains("mark=")).concat()
}

#[test]
fn a_reorder_makes_the_fewest_elements_anew() {
    let whole_order = json!([
        reorder("b", None::<&str>),
        reorder("c", "b"),
        reorder("d", "c"),
        reorder("a", "d")
    ]);
    for (ids, changes, order, lost) in [
        ("abcd", json!([reorder("a", "b")]), "b a c d", "a"),
        ("abcd", json!([reorder("b", None::<&str>)]), "b a c d", "b"),
        ("abcd", json!([reorder("a", "d"), reorder("a", None::<&str>)]), "a b c d", ""),
        ("abcd", whole_order.clone(), "b c d a", "a"),
        ("Abcd", json!([reorder("A", "c")]), "b c A d", "bc"),
    ] {
        let live = boxes(ids);
        assert_eq!((&*remade(&live, &changes.to_string()), &*live.ids()), (lost, order));
    }
    let records = Live::new(|txn| {
        let list = txn.get_or_insert_array("list");
        for id in ["a", "b", "c", "d"] {
            list.push_back(txn, MapPrelim::from([("id", id)]));
        }
    });
    assert_eq!(remade(&records, &whole_order.to_string()), "a");
}

#[test]
fn so_does_a_reorder_in_xml() {
    for (order, lost) in [("Bacd", "a"), ("acdB", "cd"), ("daBc", "d")] {
        let (live, wanted) = (boxes("aBcd"), boxes(order));
        assert_eq!(remade(&live, &wanted.text()), lost);
        assert_eq!(live.ids(), wanted.ids());
    }
}

#[test]
fn plain_records_that_an_edit_does_not_touch_are_not_written_again() {
    let todo = |id: &str, done| json!({"id": id, "done": done, "at": [1], "type": "todo"});
    let live = Live::new(|txn| {
        let todos = ["a", "b", "c"].map(|id| Any::from_json(&todo(id, false).to_string()).unwrap());
        txn.get_or_insert_array("todos").insert_range(txn, 0, todos);
    });
    let document = live.document();
    for id in ["a", "c"] {
        live.merge(
            &document.apply(&*modify(id, json!({"done": true})).to_string()).unwrap().update,
        );
    }
    let merged: Value = serde_json::from_str(&live.text()).unwrap();
    assert_eq!(merged["todos"], json!([todo("a", true), todo("b", false), todo("c", true)]));
}

#[test]
fn what_a_stub_shows_is_guarded_like_the_rest() {
    let live = Live::tower(200);
    let named = |id: &str, name: &str| modify(id, json!({"name": name}));
    live.change(
        (1..=200).map(|n| named(&format!("e{n}"), &"long ".repeat(n % 2 * 20 + 1))).collect(),
    );
    let prompt = live.document().assemble(&Request::new("").budget(2500)).unwrap();
    let stub = |remainder| {
        let is_wanted =
            |id: &&String| id.starts_with('e') && id[1..].parse::<u8>().unwrap() % 2 == remainder;
        prompt.shrunk.stubs.iter().find(is_wanted).unwrap()
    };
    let apply = |change: Value| live.try_apply(&change.to_string(), &prompt.view);
    live.change(json!([named(stub(0), "theirs")]));
    assert_refused(
        apply(named(stub(0), "ours")),
        ErrorKind::Invalid,
        "someone else has changed name",
    );
    assert_refused(apply(named(stub(1), "Long long…")), ErrorKind::Invalid, "only in part");
    apply(named(stub(1), "short")).unwrap();
}

#[test]
fn an_edit_of_a_nested_element_never_lands_on_another() {
    let item = |text: &str| XmlElementPrelim::new("li", [XmlTextPrelim::new(text).into()]);
    // The model edits the first item, while someone puts another before it, and may delete it.
    for (new, deletes) in [("milk", false), ("oat milk", true), ("tea", true)] {
        let live = Live::new(|txn| {
            let list = XmlElementPrelim::new("ul", ["milk", "eggs"].map(|text| item(text).into()));
            txn.get_or_insert_xml_fragment("features").push_back(txn, list);
        });
        let view = View::from_json(&live.view(None).to_json()).unwrap();
        let features = live.doc.get_or_insert_xml_fragment("features");
        let mut txn = live.doc.transact_mut();
        let list = features.get(&txn, 0).unwrap().into_xml_element().unwrap();
        list.remove_range(&mut txn, 0, deletes.into());
        list.push_front(&mut txn, item(new));
        drop(txn);
        let edit = live.try_apply(&edited(view.xml(), "milk", "milk (bought)"), &view);
        if deletes {
            assert_refused(edit, ErrorKind::Invalid, "someone else");
        } else {
            live.has("<li>milk</li>\n      <li>milk (bought)</li>");
        }
    }
}
