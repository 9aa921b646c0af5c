//! What users store must open in every later release. The files in `stored/` are never changed:
//! a new version of a format gets new ones.

use serde_json::json;
use unfray::ErrorKind;
use unfray::context::{Profile, Request, View};

use crate::support::*;

const VIEW: &str = include_str!("stored/view-1.json");

#[test]
fn a_profile_of_version_1_keeps_its_meaning() {
    let live =
        Live::new(|_| {}).with(Profile::parse(include_str!("stored/profile-1.yaml")).unwrap());
    let parts = json!([{"id": "flour", "type": "dry"}, {"id": "milk", "type": "wet", "litres": 1}]);
    live.change(json!([
        {"type": "add", "feature": {"type": "recipe", "id": "r1", "parts": parts}},
        {"type": "add", "feature": {"type": "mix", "id": "m1", "recipe": "r1", "first": "milk", "byHand": true, "speed": 2}},
    ]));
    live.has("<steps>");
    for (attributes, because) in [
        (json!({"byHand": false}), "needs minutes"),
        (json!({"first": "flour"}), "one wet id from its recipe's parts"),
        (json!({"speed": 3}), "one of 1, 2, fast"),
        (json!({"minutes": 61}), "at most 60"),
    ] {
        live.refuses(json!([modify("m1", attributes)]), because);
    }
    let build = json!({"errors": [{"featureId": "m1", "code": "BURNT"}]});
    let text = live.document().assemble(&Request::new("bake").build(&build)).unwrap().text;
    assert!(
        text.starts_with("You plan steps and notes.") && text.ends_with("Task: bake\n"),
        "{text}"
    );
    assert!(text.contains("it was too hot"));
}

#[test]
fn a_view_of_version_1_keeps_its_meaning() {
    let (live, view) = (Live::open("richtext"), View::from_json(VIEW).unwrap());
    assert_eq!(View::from_json(&view.to_json()).unwrap(), view);
    let before = live.text();
    live.apply(&edited(view.xml(), "4 Nm", "5 Nm"), &view);
    assert_eq!(live.text(), edited(&before, "4 Nm", "5 Nm"));
    live.apply(&without_line(view.xml(), "1-be"), &view);
    assert_eq!(live.text(), without_line(&edited(&before, "4 Nm", "5 Nm"), "<paragraph />"));
}

#[test]
fn a_view_may_gain_members_but_a_later_version_is_refused() {
    let with = |start| View::from_json(&edited(VIEW, "{\"version\":1,", start));
    assert_eq!(with("{\"version\":1,\"savedAt\":7,").unwrap(), View::from_json(VIEW).unwrap());
    assert_refused(with("{\"version\":2,"), ErrorKind::Invalid, "format version 2");
    assert_refused(View::from_json("[]"), ErrorKind::Invalid, "no view");
    for xml in ["", "<model>", "<box />", "<model /><model />"] {
        let view = View::from_json(&json!({"version": 1, "xml": xml}).to_string()).unwrap();
        assert_refused(
            Live::open("bracket").try_apply("[]", &view),
            ErrorKind::Invalid,
            "view is damaged",
        );
    }
}
