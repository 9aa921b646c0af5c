//! Replies whose literal reading would lose something.

use serde_json::json;
use unfray::ErrorKind;
use yrs::{Text, WriteTxn, XmlElementPrelim, XmlFragment, XmlTextPrelim};

use crate::support::*;

fn paragraphs() -> Live {
    Live::new(|txn| {
        let root = txn.get_or_insert_xml_fragment("default");
        for words in
            ["First of all.", "Second, and a good deal longer than the others are.", "Third."]
        {
            let paragraph = root.push_back(txn, XmlElementPrelim::empty("paragraph"));
            let text = paragraph.push_back(txn, XmlTextPrelim::new(words));
            if words.starts_with("First") {
                text.format(txn, 0, 5, [("bold".into(), true.into())].into());
            }
        }
    })
}

#[test]
fn a_second_list_of_changes_is_never_passed_over() {
    let document = Live::todos(3).document();
    let [one, two] = ["t1", "t2"].map(|id| json!({"type": "remove", "featureId": id}));
    let [a, b, both] =
        [json!([one]), json!([two]), json!([one, two])].map(|list| json!({"changes": list}));
    let fenced = |json: &serde_json::Value| format!("```json\n{json}\n```\n");
    for reply in [
        format!("First:\n{}Then also:\n{}", fenced(&a), fenced(&b)),
        format!("{}And also {b}", fenced(&a)),
        format!("First {a} and then\n{}", fenced(&b)),
        format!("{a}\n{b}"),
        format!("One:\n{}Two:\n{}", fenced(&one), fenced(&two)),
        format!("One:\n{}Two:\n{}", fenced(&json!([one])), fenced(&json!([two]))),
        format!("{}Nothing else:\n{}", fenced(&a), fenced(&json!({"changes": []}))),
        format!("```yaml\nchanges:\n- type: remove\n  featureId: t1\n```\nAnd:\n{}", fenced(&b)),
    ] {
        assert_refused(document.apply(&*reply), ErrorKind::Invalid, "more than one list");
    }
    for reply in [
        format!("<think>{a}</think>{both}"),
        format!("{}Once more:\n{}", fenced(&both), fenced(&both)),
        format!("{}In all:\n{}", fenced(&a), fenced(&both)),
        format!("As {{\"changes\": [...]}}, with the type remove:\n{}", fenced(&both)),
        format!("The feature is {{\"type\": \"item\"}}, so:\n{}", fenced(&both)),
    ] {
        assert_eq!(document.apply(&*reply).unwrap().changes.len(), 2, "{reply}");
    }
}

#[test]
fn a_second_edited_document_is_never_passed_over() {
    let live = paragraphs();
    let view = live.view(None);
    let [a, b] = ["Second", "Third"].map(|word| edited(view.xml(), word, "Next"));
    let twice = format!("First:\n{a}Then:\n{b}");
    assert_refused(live.try_apply(&twice, &view), ErrorKind::Invalid, "more than one edited");
    let quoted = format!("Before:\n{}After:\n{b}Again:\n{b}", view.xml());
    assert_eq!(live.apply(&quoted, &view).changes.len(), 1);
}

#[test]
fn a_second_edit_of_one_element_is_never_passed_over() {
    let document = Live::todos(1).document();
    for first in [r#"<item id="t1" done="true"/>"#, r#"<item id="t1"><notes>new</notes></item>"#] {
        let reply = format!("First:\n{first}\nThen also:\n<item id=\"t1\" due=\"May\"/>");
        assert_refused(document.apply(&*reply), ErrorKind::Invalid, "edited twice");
    }
}

#[test]
fn a_placeholder_never_replaces_content() {
    let live = paragraphs();
    let (view, before) = (live.view(None), live.text());
    let with = |words: &str| {
        let first = without_line(&without_line(view.xml(), "Second"), "Third");
        edited(&first, "</default>", &format!("<paragraph>{words}</paragraph></default>"))
    };
    for words in [
        "...",
        "…",
        "[...]",
        "[... rest unchanged ...]",
        "(remaining paragraphs omitted)",
        "[rest of the document]",
        "(same as before)",
        "<bold>[unchanged]</bold>",
        "<!-- as it was -->",
        "The rest stays the same.",
    ] {
        assert_refused(live.try_apply(&with(words), &view), ErrorKind::Truncated, "write out");
        live.apply(&with(words), None);
        assert_eq!(live.text(), before, "{words}");
    }
    for (old, new) in [
        ("Third.", "[unchanged]"),
        ("a good deal longer than the others are.", "[... rest unchanged]"),
    ] {
        let reply = edited(view.xml(), old, new);
        assert_refused(live.try_apply(&reply, &view), ErrorKind::Truncated, "placeholder");
    }
    for words in ["And so on...", "Prices are unchanged.", "(The rest is history.)"] {
        let live = Live::from_update(&live.update());
        assert_eq!(live.apply(&with(words), &view).changes.len(), 3, "{words}");
    }
    live.apply(&edited(view.xml(), "</default>", "<paragraph>...</paragraph></default>"), &view);
    live.has("<paragraph>...</paragraph>");
}

#[test]
fn a_placeholder_is_no_id_and_no_value() {
    let live = Live::open("bracket");
    let view = live.view(None);
    let last = view.xml().lines().find(|line| line.contains("id=\"e2\"")).unwrap();
    for (old, new) in [(last, "<extrude id=\"...\"/>"), ("Plate", "[unchanged]")] {
        let reply = edited(view.xml(), old, new);
        assert_refused(live.try_apply(&reply, &view), ErrorKind::Truncated, "placeholder");
    }
    live.apply("<model><features><group id=\"g\"><!-- new --></group></features></model>", None);
    live.has("<group id=\"g\"");
}

#[test]
fn marks_in_a_change_never_become_literal_tags() {
    let live = paragraphs();
    let view = live.view(None);
    let key = view.xml().split("_key=\"").nth(1).unwrap().split('"').next().unwrap();
    let retext = |text: &str| json!([{"type": "modify", "featureId": key, "text": text}]);
    live.refuses(retext("<bold _value=\"true\">First</bold> para"), "<bold> would show");
    let added = json!({"type": "paragraph", "text": "<bold>New</bold>"});
    live.refuses(json!([{"type": "add", "feature": added}]), "<bold> would show");
    live.change(retext("First <div> & 1 < 2"));
    live.has("First</bold> &lt;div&gt; &amp; 1 &lt; 2");
}
