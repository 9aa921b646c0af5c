//! Applying a list of changes.

use serde_json::json;
use unfray::context::{Profile, Reply};
use unfray::{ErrorKind, FinishReason};
use yrs::{
    Any, Array, Map, MapPrelim, Out, Text, TextPrelim, Transact, WriteTxn, Xml, XmlFragment,
};

use crate::support::*;

fn fillet(id: &str, after: &str) -> serde_json::Value {
    json!({"type": "add", "afterFeatureId": after, "feature": {"type": "fillet", "id": id, "edges": "edge:e1:top:0", "radius": 2}})
}

#[test]
fn the_four_kinds_of_change_make_one_update() {
    let live = Live::cad("bracket");
    let edit = live.change(json!([
        modify("e1", json!({"distance": 20, "name": null, "suppressed": true})),
        fillet("f1", "e2"),
        {"type": "reorder", "featureId": "f1", "afterFeatureId": "e1"},
        {"type": "remove", "featureId": "e2"},
        {"type": "add", "afterFeatureId": null, "feature": {"type": "plane", "id": "pl1", "normal": [0, 1, 1]}},
    ]));
    assert_eq!(live.ids(), "origin xy xz yz pl1 s1 e1 f1 s2");
    live.has("<extrude id=\"e1\" distance=\"20\" op=\"add\" sketch=\"s1\" suppressed=\"true\" />");
    live.has("<plane id=\"pl1\" normal=\"0,1,1\" />");
    assert_eq!(live.json("state"), json!({"rebuildGate": "s2"}));
    assert_eq!(
        edit.preview,
        "remove extrude e2: <extrude id=\"e2\" distance=\"15\" name=\"Bore\" op=\"cut\" sketch=\"s2\" />\n\
         add plane pl1 after plane yz: <plane id=\"pl1\" normal=\"0,1,1\" />\n\
         modify extrude e1: distance \"10\" → \"20\"\n\
         modify extrude e1: name \"Plate\" → (none)\n\
         modify extrude e1: suppressed (none) → \"true\"\n\
         add fillet f1 after extrude e1: <fillet id=\"f1\" edges=\"edge:e1:top:0\" radius=\"2\" />\n\
         modify the state: rebuildGate \"e2\" → \"s2\"\n"
    );
}

#[test]
fn a_value_can_neither_fake_nor_reverse_a_line_of_the_preview() {
    let name = "a\u{2028}b\u{202e}c\u{9b}";
    let edit = Live::cad("bracket").change(json!([modify("e1", json!({"name": name}))]));
    let line = r#"modify extrude e1: name "Plate" → "a\u{2028}b\u{202e}c\u{9b}""#;
    assert_eq!(edit.preview.lines().collect::<Vec<_>>(), [line]);
}

#[test]
fn an_update_holds_only_the_edit() {
    let live = Live::tower(500);
    assert!(
        live.change(json!([modify("e250", json!({"distance": "6", "op": "add"}))])).update.len()
            < 50
    );
    let point =
        json!({"type": "modify", "featureId": "s9", "path": "points/p2", "attributes": {"x": 7}});
    assert!(live.change(json!([point])).update.len() < 50);
    let same = json!([modify("e1", json!({"distance": 5})), {"type": "reorder", "featureId": "e1", "afterFeatureId": "s1"}]);
    assert_eq!(live.change(same).update, [0, 0]);
}

#[test]
fn values_keep_the_type_that_the_document_gives_them() {
    let live = Live::open("awkward");
    live.change(json!([
        modify("e1", json!({"distance": "7.5", "suppressed": "true", "sketch": "s1", "name": 5})),
        fillet("f2", "f1")
    ]));
    let features = live.doc.get_or_insert_xml_fragment("features");
    let txn = live.doc.transact();
    let attribute = |at, name| {
        features.get(&txn, at).unwrap().into_xml_element().unwrap().get_attribute(&txn, name)
    };
    assert_eq!(attribute(3, "distance"), Some(Out::Any(7.5.into())));
    assert_eq!(attribute(3, "suppressed"), Some(Out::Any(true.into())));
    assert_eq!(attribute(5, "radius").map(|radius| radius.to_string(&txn)), Some("2".into()));
    assert!(matches!(attribute(5, "radius"), Some(Out::Any(Any::Number(_)))));
}

#[test]
fn faults_that_an_edit_brings_are_refused() {
    let live = Live::cad("bracket");
    let add = |feature| json!({"type": "add", "afterFeatureId": "e2", "feature": feature});
    let remove = |id| json!({"type": "remove", "featureId": id});
    let reorder = |id, after| json!({"type": "reorder", "featureId": id, "afterFeatureId": after});
    let revolve = |sketch, axis| {
        add(json!({"type": "revolve", "id": "r1", "sketch": sketch, "axis": axis, "angle": 90}))
    };
    for (change, because) in [
        (fillet("e1", "e2"), "the id e1 is already used; unused ids start at s3, e3"),
        (fillet("a:b", "e2"), "must match"),
        (fillet("f1", "e9"), "there is no feature \"e9\""),
        (fillet("f1", "s1"), "refers to e1, which does not come before it"),
        (remove("e9"), "change 2 (remove of e9): there is no feature"),
        (remove("s1"), "sketch of extrude e1 refers to s1, which does not exist"),
        (remove("e1"), "plane of sketch s2 refers to e1"),
        (remove("yz"), "plane yz is built in"),
        (remove("features"), "cannot be removed"),
        (reorder("xz", "yz"), "built in"),
        (reorder("yz", "e2"), "built-ins must come first"),
        (reorder("e1", "e2"), "does not come before it"),
        (reorder("e1", "e1"), "itself"),
        (modify("xy", json!({"normal": "1,1,1"})), "built in"),
        (
            modify("e1", json!({"distance": "deep"})),
            "distance of extrude e1 must be a number, not \"deep\"",
        ),
        (modify("e1", json!({"distance": "NaN"})), "must be a number"),
        (modify("e1", json!({"distance": [1]})), "must be a number"),
        (modify("e1", json!({"op": "melt"})), "one of add, cut"),
        (modify("e1", json!({"suppressed": "yes"})), "true or false"),
        (modify("e1", json!({"distanse": 3})), "cannot have distanse"),
        (modify("e1", json!({"sketch": null})), "needs sketch"),
        (modify("e1", json!({"sketch": ""})), "must be one sketch id"),
        (modify("e1", json!({"sketch": "xy"})), "is no sketch"),
        (modify("e1", json!({"id": "e5"})), "an id cannot change"),
        (modify("s1", json!({"points": "oops"})), "must be a JSON list"),
        (modify("s1", json!({"points": null})), "must keep its points"),
        (modify("s2", json!({"plane": "edge:e1:top:0"})), "face:ID:SELECTOR"),
        (add(json!({"type": "loft", "id": "l1"})), "no known type"),
        (add(json!({"type": "origin", "id": "o2"})), "second built-in"),
        (add(json!({"type": "fillet", "edges": "edge:e1:top:0", "radius": 1})), "needs an id"),
        (
            add(json!({"type": "fillet", "id": "f1", "edges": "edge:e1:top:0", "radius": 0})),
            "above 0",
        ),
        (revolve("s1", "l9"), "axis of revolve r1"),
        (revolve("s2", "a1"), "axis of revolve r1"),
        (
            json!({"type": "modify", "featureId": "e1", "distance": 3}),
            "\"distance\" has no meaning here",
        ),
        (json!({"type": "rename", "featureId": "e1"}), "modify, add, remove or reorder"),
        (
            json!({"type": "remove", "featureId": "s1", "path": "points/p1"}),
            "start of l1 in entities of sketch s1",
        ),
        (
            json!({"type": "remove", "featureId": "s1", "path": "points/p9"}),
            "there are p1, p2, p3, p4",
        ),
        (
            json!({"type": "add", "featureId": "s1", "path": "points", "item": {"id": "p1"}}),
            "already used",
        ),
        (
            json!({"type": "add", "featureId": "s1", "path": "constraints", "item": {"id": "c2", "type": "wavy"}}),
            "one of horizontal",
        ),
    ] {
        live.refuses(json!([modify("e2", json!({"name": "Hole"})), change]), because);
    }
    live.change(json!([revolve("s1", "l4")]));
    live.refuses(
        json!([{"type": "remove", "featureId": "s1", "path": "entities/l4"}]),
        "axis of revolve r1",
    );
}

#[test]
fn without_a_profile_references_are_learnt_from_the_document() {
    let live = Live::open("bracket");
    live.refuses(
        json!([{"type": "remove", "featureId": "s1"}]),
        "refers to s1, which does not exist",
    );
    live.refuses(json!([fillet("s1", "e2")]), "already used");
    live.refuses(json!([modify("s1", json!({"points": "none"}))]), "must be a JSON list");
    live.change(json!([modify("s2", json!({"points": {"p2": {"x": 31}, "p3": null}}))]));
    live.has(r#""fixed":true},{"id":"p2","x":31,"y":15}]"#);
    Live::open("maps")
        .refuses(json!([modify(MAP_EXTRUDE, json!({"distance": "deep"}))]), "must stay a number");
    live.change(
        json!([{"type": "add", "feature": {"type": "loft", "id": "l1", "anything": "goes"}}]),
    );
    live.has("<loft id=\"l1\" anything=\"goes\" />\n  </features>");
    Live::open("maps")
        .refuses(json!([{"type": "remove", "featureId": MAP_SKETCH}]), "does not exist");
}

#[test]
fn a_broken_document_can_be_mended_step_by_step() {
    let live = Live::cad("bracket");
    {
        let features = live.doc.get_or_insert_xml_fragment("features");
        let mut txn = live.doc.transact_mut();
        features.remove(&mut txn, 6);
        let copy = features.push_back(&mut txn, yrs::XmlElementPrelim::empty("extrude"));
        copy.insert_attribute(&mut txn, "id", "e1");
    }
    live.change(json!([modify("e2", json!({"suppressed": true}))]));
    live.refuses(json!([modify("e2", json!({"sketch": "s7"}))]), "refers to s7");
    live.change(json!([modify("e2", json!({"sketch": "s1"}))]));
    live.refuses(json!([modify("e1", json!({"distance": 1}))]), "name one by its _key");
    let view = live.view(None);
    let key = view.xml().rsplit("_key=\"").next().unwrap().split('"').next().unwrap();
    live.change(json!([{"type": "remove", "featureId": key}]));
    assert_eq!(live.ids(), "origin xy xz yz s1 e1 e2");
    Live::cad("awkward")
        .change(json!([modify("e1", json!({"draft": 1})), modify("s1", json!({"name": "x"}))]));
}

#[test]
fn changes_reach_into_a_sketch() {
    let live = Live::cad("bracket");
    let edit = live.change(json!([
        {"type": "modify", "featureId": "s1", "path": "points/p2", "attributes": {"x": "60", "fixed": true}},
        {"type": "add", "featureId": "s1", "path": "constraints", "item": {"id": "c2", "type": "vertical", "points": ["p2", "p3"]}},
        {"type": "remove", "featureId": "s1", "path": "constraints/c1"},
        {"type": "reorder", "featureId": "s2", "path": "points/p3", "afterFeatureId": null},
        modify("s2", json!({"constraints": "[{\"id\":\"c1\",\"type\":\"fixed\"}]"})),
        {"type": "add", "afterFeatureId": "e2", "feature": {"type": "sketch", "id": "s3", "plane": "xz", "points": [{"id": "p1", "x": 1.5, "y": 2}]}},
    ]));
    live.has(r#"{"id":"p1","x":0,"y":0},{"id":"p2","x":60,"y":0,"fixed":true},"#);
    live.has("\"p2\",\"p3\"]");
    live.has(r#"<points>[{"id":"p3","x":20,"y":15},{"id":"p1""#);
    live.has(r#"<constraints>[{"id":"c1","type":"fixed"}]</constraints>"#);
    live.has("<sketch id=\"s3\" plane=\"xz\">\n      <points>[{\"id\":\"p1\",\"x\":1.5,\"y\":2}]</points>\n      <entities>[]</entities>");
    assert!(
        edit.preview.contains("modify <points> of sketch s1: p2/x 50 → 60\n"),
        "{}",
        edit.preview
    );
}

#[test]
fn the_map_layout_takes_the_same_changes() {
    for profile in [Profile::cad(), Profile::default()] {
        let live = Live::open("maps").with(profile);
        let mut expected = live.json("root");
        live.change(json!([
            modify(MAP_EXTRUDE, json!({"distance": "20", "suppressed": "true"})),
            {"type": "modify", "featureId": MAP_SKETCH, "path": format!("points/{MAP_POINT}"), "attributes": {"x": 60}},
            {"type": "add", "afterFeatureId": MAP_EXTRUDE, "feature": {"type": "sketch", "id": "s2", "plane": MAP_XZ, "points": [{"id": "p1", "x": 1, "y": 2}]}},
            {"type": "add", "featureId": "s2", "path": "constraints", "item": {"id": "c1", "type": "fixed", "points": ["p1"]}},
            {"type": "reorder", "featureId": "s2", "afterFeatureId": MAP_SKETCH},
            modify("meta", json!({"name": "Shelf", "schemaVersion": "3"})),
        ]));
        let actual = live.json("root");
        let features = &mut expected["featuresById"];
        features[MAP_EXTRUDE]["distance"] = json!(20);
        features[MAP_EXTRUDE]["suppressed"] = json!(true);
        features[MAP_SKETCH]["data"]["pointsById"][MAP_POINT]["x"] = json!(60);
        features["s2"] = json!({"id": "s2", "type": "sketch", "plane": {"kind": "planeFeatureId", "ref": MAP_XZ}, "data": {
            "pointsById": {"p1": {"id": "p1", "x": 1, "y": 2}}, "entitiesById": {},
            "constraintsById": {"c1": {"id": "c1", "type": "fixed", "points": ["p1"]}}}});
        expected["featureOrder"].as_array_mut().unwrap().insert(5, json!("s2"));
        (expected["meta"]["name"], expected["meta"]["schemaVersion"]) = (json!("Shelf"), json!(3));
        assert_eq!(actual, expected);

        // What is new is shared as its like is, so that two people can work on it at once.
        let point = |name: &str| {
            json!({"changes": [{"type": "modify", "featureId": "s2", "path": "points/p1", "attributes": {name: 9}}]}).to_string()
        };
        let document = live.document();
        ["x", "y"]
            .iter()
            .for_each(|name| live.merge(&document.apply(&*point(name)).unwrap().update));
        assert_eq!(
            live.json("root")["featuresById"]["s2"]["data"]["pointsById"]["p1"],
            json!({"id": "p1", "x": 9, "y": 9})
        );

        live.change(json!([{"type": "remove", "featureId": MAP_EXTRUDE}]));
        assert!(!live.text().contains(MAP_EXTRUDE));
    }
    Live::cad("maps").refuses(json!([{"type": "remove", "featureId": MAP_XZ}]), "built in");
    Live::cad("maps").refuses(
        json!([{"type": "remove", "featureId": MAP_SKETCH, "path": format!("points/{MAP_POINT}")}]),
        "id from points",
    );
}

#[test]
fn any_document_can_be_changed() {
    let live = Live::new(|txn| {
        let todo = txn
            .get_or_insert_array("todos")
            .push_back(txn, MapPrelim::from([("id", Any::from("t1")), ("done", false.into())]));
        todo.insert(txn, "text", TextPrelim::new("Buy milk"));
        txn.get_or_insert_text("title").push(txn, "My list");
        txn.get_or_insert_array("tags").insert_range(txn, 0, ["a", "b"]);
    });
    live.change(json!([
        modify("t1", json!({"done": "true", "text": "Buy oat milk"})),
        {"type": "add", "afterFeatureId": "t1", "feature": {"id": "t2", "done": false}},
        {"type": "modify", "featureId": "title", "text": "Our list"},
        {"type": "add", "featureId": "tags", "item": "c"},
    ]));
    let mut expected = json!({"tags": ["a", "b", "c"], "title": "Our list", "todos": [{"id": "t1", "done": true, "text": "Buy oat milk"}, {"id": "t2", "done": false}]});
    assert_eq!(serde_json::from_str::<serde_json::Value>(&live.text()).unwrap(), expected);
    live.apply(r#"{"todos": [{"id": "t2", "done": true}], "title": "Done"}"#, None);
    (expected["todos"][1]["done"], expected["title"]) = (json!(true), json!("Done"));
    assert_eq!(serde_json::from_str::<serde_json::Value>(&live.text()).unwrap(), expected);
}

#[test]
fn new_text_keeps_the_marks_of_the_words_that_stay() {
    let live = Live::open("richtext");
    let view = live.view(None);
    let key = view.xml().split("<paragraph _key=\"").nth(1).unwrap().split('"').next().unwrap();
    live.change(json!([{"type": "modify", "featureId": key, "text": "Torque to 5 Nm, never more. See the new chart."}]));
    live.has("<paragraph>Torque to <strong>5 Nm</strong>, <em>never <strong>more</strong></em>. See <link href=\"https://example.com/?a=1&amp;b=2\" title=\"null\">the new chart</link>.</paragraph>");
}

#[test]
fn with_a_view_a_change_does_not_undo_someone_elses() {
    let live = Live::cad("bracket");
    let view = live.view(None);
    let point = |id: &str| json!({"type": "modify", "featureId": "s1", "path": format!("points/{id}"), "attributes": {"x": 1}});
    live.change(json!([modify("e2", json!({"distance": 1})), point("p1")]));
    let apply = |change| live.try_apply(&json!({"changes": [change]}).to_string(), &view);
    assert_refused(
        apply(modify("e2", json!({"distance": 2}))),
        ErrorKind::Invalid,
        "someone else has changed distance of extrude e2",
    );
    assert_refused(
        apply(json!({"type": "remove", "featureId": "e2"})),
        ErrorKind::Invalid,
        "someone else",
    );
    let stale =
        view.xml().split("<points>").nth(1).unwrap().split('<').next().unwrap().replace("50", "55");
    assert_refused(
        apply(modify("s1", json!({"points": stale}))),
        ErrorKind::Invalid,
        "someone else",
    );
    apply(modify("e2", json!({"name": "Hole"}))).unwrap();
    apply(point("p2")).unwrap();
}

#[test]
fn the_list_is_found_in_prose_and_never_applied_when_cut() {
    let live = Live::cad("bracket");
    let list =
        json!({"changes": [modify("e1", json!({"name": "<model> </think>"})), fillet("f1", "e2")]})
            .to_string();
    let reply = format!(
        "<think>\n{{\"changes\": []}}\n</think>\nNow it is:\n```xml\n<extrude id=\"e1\" distance=\"1\" />\n```\nSo:\n```json\n{list}\n```\nDone [1]."
    );
    let (document, start) = (live.document(), reply.find(&list).unwrap());
    assert_eq!(document.apply(&*reply).unwrap().changes.len(), 2);
    for end in (start..start + list.len()).filter(|&end| reply.is_char_boundary(end)) {
        assert_eq!(
            document.apply(&reply[..end]).unwrap_err().kind(),
            ErrorKind::Truncated,
            "{}",
            &reply[..end]
        );
    }
    assert_refused(
        document.apply(Reply::new(&list).finish_reason(FinishReason::Length)),
        ErrorKind::Truncated,
        "cut",
    );
    let yaml = "```yaml\nchanges:\n  - type: modify\n    featureId: e1\n    attributes:\n      distance: 12";
    assert_refused(document.apply(yaml), ErrorKind::Truncated, "");
    assert_eq!(document.apply(&*format!("{yaml}5\n```")).unwrap().changes.len(), 1);
    assert_refused(document.apply("I cannot do that."), ErrorKind::NotFound, "holds no edit");
    assert_eq!(
        document.apply("{changes: [{type: 'remove', featureId: 'e2',},]}").unwrap().changes[0].id,
        "e2"
    );
}

#[test]
fn each_change_sees_what_those_before_it_did() {
    let live = Live::cad("bracket");
    let view = live.view(None);
    let point = |id: &str, x| json!({"type": "modify", "featureId": "s1", "path": format!("points/{id}"), "attributes": {"x": x}});
    let edit = live.apply(&json!({"changes": [
        {"type": "add", "featureId": "s1", "path": "points", "afterFeatureId": "p1", "item": {"id": "p8", "x": 0, "y": 0}},
        {"type": "modify", "featureId": "s1", "path": "points/p8", "attributes": {"id": "p9"}},
        modify("meta", json!({"finish": "matt"})),
        point("p9", 1),
        {"type": "modify", "featureId": "finish", "text": "gloss"},
        modify("e2", json!({"distance": 1})),
        {"type": "remove", "featureId": "e2"},
        point("p9", 2),
    ]}).to_string(), &view);
    live.has(r#"{"id":"p9","x":2,"y":0},{"id":"p2""#);
    live.has("<finish>gloss</finish>");
    assert_eq!(edit.changes.len(), 4, "{}", edit.preview);
    live.refuses(
        json!([modify("s1", json!({"points": 7})), modify("e1", json!({"name": "x"}))]),
        "change 1 (modify of s1): the content of <points> must be a JSON list",
    );
}

#[test]
fn a_new_field_is_not_mistaken_for_one_of_a_nested_object() {
    let live = Live::new(|txn| {
        let dark = Any::from_json(r#"{"colours": ["black"]}"#).unwrap();
        txn.get_or_insert_map("theme").insert(txn, "dark", dark);
    });
    live.change(json!([modify("theme", json!({"colours": ["red"]}))]));
    assert_eq!(live.json("theme"), json!({"colours": ["red"], "dark": {"colours": ["black"]}}));
}

#[test]
fn a_change_does_not_drop_what_the_prompt_left_out() {
    let live = Live::new(|txn| txn.get_or_insert_text("body").push(txn, &"Teh end. ".repeat(2000)));
    let view = live.view(600);
    let retext = |text: &str| {
        let change = json!({"type": "modify", "featureId": "body", "text": text});
        live.document().apply(Reply::new(&change.to_string()).view(&view))
    };
    assert_refused(retext(&"The end. ".repeat(90)), ErrorKind::Invalid, "only the start of <body>");
    // The model has looked the rest up, or means to clear it.
    for text in ["The end. ".repeat(2000), String::new()] {
        assert_eq!(retext(&text).unwrap().changes.len(), 1);
    }

    let live = Live::cad("bracket");
    let points =
        |count| Vec::from_iter((1..=count).map(|n| json!({"id": format!("p{n}"), "x": n, "y": 0})));
    let sketch = json!({"type": "sketch", "id": "s3", "plane": "xy", "points": points(900)});
    live.change(json!([{"type": "add", "feature": sketch}]));
    let live = live.with(Profile::default());
    let view = live.view(3000);
    assert!(view.xml().contains("<_gap characters"), "{}", view.xml());
    let reply = modify("s3", json!({"points": points(100)})).to_string();
    assert_refused(live.try_apply(&reply, &view), ErrorKind::Invalid, "only the start of <points>");
    live.apply(r#"{"type": "remove", "featureId": "s3", "path": "points/p7"}"#, &view);
}
