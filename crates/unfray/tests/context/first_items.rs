//! New items in empty lists, and beside items that show how to store them.

use serde_json::json;
use unfray::ErrorKind;
use unfray::context::Profile;
use yrs::{Any, Array, Map, MapRef, Out, Transact};

use crate::support::*;

const FIRST: [&str; 5] = [
    r#"{"changes": [{"type": "add", "feature": {"id": "a", "done": false}}]}"#,
    r#"{"changes": [{"type": "add", "parentId": "todos", "feature": {"type": "item", "id": "a", "done": false}}]}"#,
    r#"<model><todos><item id="a" done="false"/></todos></model>"#,
    r#"<todos><item id="a" done="false"/></todos>"#,
    r#"<item id="a" done="false"/>"#,
];

fn with_roots(roots: &str) -> Live {
    let profile = format!("version: 1\nlayout: {{roots: {{{roots}}}}}");
    Live::new(|_| {}).with(Profile::parse(&profile).unwrap())
}

fn field(live: &Live, at: u32, name: &str) -> Option<Out> {
    let (todos, txn) = (live.doc.get_or_insert_array("todos"), live.doc.transact());
    todos.get(&txn, at).unwrap().cast::<MapRef>().unwrap().get(&txn, name)
}

#[test]
fn an_empty_array_takes_its_first_item() {
    for reply in FIRST {
        let emptied = Live::todos(1);
        emptied.change(json!([{"type": "remove", "featureId": "t1"}]));
        for live in [emptied, with_roots("todos: array")] {
            let edit = live.apply(reply, &live.view(None));
            assert!(edit.preview.starts_with("add "), "{reply}: {}", edit.preview);
            assert_eq!(field(&live, 0, "done"), Some(Out::Any(false.into())), "{reply}");
            assert_eq!(field(&live, 0, "type"), None);
        }

        let live = with_roots("todos: array");
        let view = live.view(None);
        live.change(json!([{"type": "add", "feature": {"id": "theirs"}}]));
        live.apply(reply, &view);
        assert_eq!(live.view(None).xml().matches("<item").count(), 2, "{reply}");

        let unknown = Live::new(|_| {}).try_apply(reply, None);
        if !reply.starts_with("<todos>") {
            assert_refused(unknown, ErrorKind::Invalid, "name the root in the profile");
        }
    }
}

#[test]
fn empty_roots_of_every_type_are_filled() {
    let live = with_roots("body: xml, tags: array, title: text, settings: map");
    live.change(json!([
        {"type": "add", "feature": {"type": "paragraph", "text": "Hello"}},
        {"type": "add", "parentId": "tags", "feature": "home"},
        {"type": "add", "parentId": "tags", "feature": "work"},
        {"type": "modify", "featureId": "title", "text": "Plan"},
        modify("settings", json!({"size": 2})),
    ]));
    for part in ["<paragraph>Hello</paragraph>", r#"["home","work"]"#, ">Plan<", "<size>2</size>"] {
        live.has(part);
    }
}

#[test]
fn a_new_item_is_stored_like_its_siblings() {
    for reply in [
        r#"{"type": "add", "feature": {"id": "a", "notes": "hi", "due": null, "other": null}}"#,
        r#"{"type": "add", "feature": {"id": "a", "attributes": {"notes": 7, "due": null}}}"#,
        r#"<item id="a" due="null"><notes>hi</notes></item>"#,
        r#"<item id="a" due="null" notes=""/>"#,
    ] {
        let live = Live::todos(1);
        live.apply(reply, None);
        assert!(matches!(field(&live, 1, "notes"), Some(Out::YText(_))), "{reply}");
        assert_eq!(field(&live, 1, "due"), Some(Out::Any(Any::Null)), "{reply}");
        assert_eq!(field(&live, 1, "other"), None);
    }
}
