//! Applying edited XML.

use serde_json::json;
use unfray::ErrorKind;
use yrs::{Any, Text, Transact, WriteTxn};

use crate::support::*;

const FILLET: &str = "<fillet id=\"f1\" edges=\"edge:e1:top:0\" radius=\"2\"/>";

#[test]
fn with_a_view_the_document_becomes_what_the_reply_shows() {
    let live = Live::cad("bracket");
    let view = live.view(None);
    let mut xml = without_line(view.xml(), "id=\"e2\"");
    for (old, new) in [
        (" name=\"Plate\"", ""),
        ("Wall bracket</name>", "Shelf &amp; co</name>\n    <units>mm</units>"),
        ("\"x\":50,\"y\":0", "\"x\":55,\"y\":0"),
        (r#"{"id":"c1","type":"horizontal","points":["p1","p2"]}"#, ""),
        (
            "  </features>",
            "    <fillet id=\"f1\" edges=\"edge:e1:top:0\" radius=\"2\" />\n  </features>",
        ),
    ] {
        xml = edited(&xml, old, new);
    }
    live.apply(
        &format!("Here you are:\r\n```xml\r\n{}```\r\nEnjoy [1].", xml.replace('\n', "\r\n")),
        &view,
    );
    assert_eq!(
        live.view(None).xml(),
        edited(
            &without_line(&xml, "<units>"),
            "Shelf &amp; co</name>",
            "Shelf &amp; co</name>\n    <units>mm</units>"
        )
    );
}

#[test]
fn without_a_view_leaving_out_never_deletes() {
    let live = Live::cad("bracket");
    let expected = edited(
        &edited(&live.text(), "distance=\"10\"", "distance=\"12\""),
        "\"x\":50,\"y\":0",
        "\"x\":51,\"y\":0",
    );
    let reply = r#"<model><features>
        <sketch id="s1"><points>[{"id": "p2", "x": 51}]</points><entities>...</entities><constraints/></sketch>
        <extrude id="e1" distance="12"/>
        <!-- the rest is unchanged -->
      </features></model>"#;
    live.apply(reply, None);
    assert_eq!(live.text(), expected);

    let live = Live::open("richtext");
    let before = live.text();
    let reply =
        edited(&without_line(&without_line(&before, "<heading"), "<image"), "<hard_break />", "");
    assert!(live.apply(&reply, None).changes.is_empty());
}

#[test]
fn what_someone_else_did_since_survives() {
    let live = Live::cad("bracket");
    let view = live.view(None);
    live.change(json!([
        modify("e1", json!({"name": "Base"})),
        {"type": "modify", "featureId": "s1", "path": "points/p2", "attributes": {"y": 1}},
        {"type": "add", "featureId": "s1", "path": "points", "item": {"id": "p5", "x": 9, "y": 9}},
        {"type": "add", "afterFeatureId": "e1", "feature": {"type": "plane", "id": "pl1", "normal": "1,1,0"}},
        {"type": "remove", "featureId": "e2"},
    ]));
    let reply = edited(
        &edited(view.xml(), "distance=\"10\"", "distance=\"12\""),
        "\"x\":50,\"y\":0",
        "\"x\":51,\"y\":0",
    );
    live.apply(&edited(&reply, "</features>", &format!("{FILLET}</features>")), &view);
    assert_eq!(live.ids(), "origin xy xz yz s1 e1 pl1 s2 f1");
    live.has("distance=\"12\" name=\"Base\"");
    live.has(r#"{"id":"p2","x":51,"y":1}"#);
    live.has(r#"{"id":"p5","x":9,"y":9}"#);

    for (old, new) in [
        ("Plate", "Slab"),
        (" name=\"Plate\"", ""),
        ("\"x\":50,\"y\":0", "\"x\":50,\"y\":2"),
        ("distance=\"15\"", "distance=\"1\""),
    ] {
        assert_refused(
            live.try_apply(&edited(view.xml(), old, new), &view),
            ErrorKind::Invalid,
            "someone else has changed",
        );
    }
    let same_id =
        edited(view.xml(), "</features>", "<plane id=\"pl1\" normal=\"0,0,1\"/></features>");
    assert_refused(
        live.try_apply(&same_id, &view),
        ErrorKind::Invalid,
        "the id pl1 is already used",
    );
}

#[test]
fn what_was_abridged_survives() {
    let live = Live::tower(300);
    let (view, before) = (live.view(2000), live.text());
    let bare: String = view
        .xml()
        .split_inclusive('\n')
        .filter(|line| !line.contains("_gap") && !line.contains("_stub"))
        .collect();
    let edit = live.apply(&bare, &view);
    assert!(edit.changes.is_empty() && edit.notes[0].contains("stays"), "{}", edit.preview);

    let stub = view
        .xml()
        .lines()
        .find(|line| line.contains("<extrude") && line.contains("_stub"))
        .unwrap();
    let id = stub.split('"').nth(1).unwrap();
    let gap = view.xml().lines().find(|line| line.contains("_gap")).unwrap();
    let reply = edited(
        &edited(view.xml(), stub, &stub.replace("_stub", "distance=\"9\" _stub")),
        gap,
        &format!("{gap}{FILLET}"),
    );
    live.apply(&without_line(&reply, "id=\"e300\""), &view);
    let last_hidden = gap.split('"').nth(5).unwrap();
    assert!(live.ids().contains(&format!(" {last_hidden} f1 ")));
    let expected = edited(
        &without_line(&before, "id=\"e300\""),
        &format!("\"{id}\" distance=\"5\""),
        &format!("\"{id}\" distance=\"9\""),
    );
    assert_eq!(without_line(&live.text(), "id=\"f1\""), expected);

    let hidden_id = "<extrude id=\"e5\" sketch=\"s1\" distance=\"1\"/>";
    assert_refused(
        live.try_apply(&edited(view.xml(), gap, &format!("{gap}{hidden_id}")), &view),
        ErrorKind::Invalid,
        "unused ids start at",
    );
    assert_refused(live.try_apply(hidden_id, &view), ErrorKind::Invalid, "not shown");
}

#[test]
fn a_reply_that_skips_elements_deletes_nothing() {
    let live = Live::cad("bracket");
    let view = live.view(None);
    let last = view.xml().lines().find(|line| line.contains("id=\"e2\"")).unwrap();
    for stand_in in ["<!-- unchanged -->", "...", "<_gap count=\"1\"/>"] {
        assert_refused(
            live.try_apply(&edited(view.xml(), last, stand_in), &view),
            ErrorKind::Truncated,
            "extrude e2 is missing",
        );
    }
    assert_refused(
        live.try_apply("<model><features/></model>", &view),
        ErrorKind::Invalid,
        "built in",
    );
    assert!(live.apply("<model></model>", &view).changes.is_empty());
    assert!(
        live.apply(&edited(view.xml(), last, &format!("<!-- a remark -->{last}")), &view)
            .changes
            .is_empty()
    );
}

#[test]
fn single_elements_are_merged_or_added() {
    let live = Live::cad("bracket");
    let view = live.view(None);
    let reply = format!(
        "Before:\n<extrude id=\"e1\" distance=\"10\"/>\nAfter:\n```xml\n<extrude id=\"e1\" distance=\"12\"/> {FILLET}\n```"
    );
    live.apply(&reply, &view);
    live.has("<extrude id=\"e1\" distance=\"12\" name=\"Plate\"");
    assert!(live.ids().ends_with("e2 f1"));
    assert_refused(live.try_apply(reply.trim_end_matches('`'), None), ErrorKind::Truncated, "cut");
}

#[test]
fn cut_or_ill_formed_xml_is_refused() {
    let live = Live::cad("bracket");
    let (document, xml) = (live.document(), edited(&live.text(), "Plate", "A &amp; B"));
    for end in xml.find("<model>").unwrap()..xml.trim_end().len() {
        let kind = document.apply(&xml[..end]).unwrap_err().kind();
        assert!(
            kind == ErrorKind::Truncated || (kind == ErrorKind::NotFound && end < 50),
            "{kind:?} at {end}"
        );
    }
    for (old, new, because) in [
        ("</features>", "</feature>", "not well-formed at line 24"),
        ("&amp;", "&bogus;", "bogus"),
        ("op=\"add\"", "op=\"add\" op=\"cut\"", "not well-formed"),
        ("[]</constraints>", "[{]</constraints>", "valid JSON"),
        ("<meta>", "<extras/><meta>", "cannot stand directly in <model>"),
        ("</features>", "stray text</features>", "cannot hold text"),
    ] {
        assert_refused(document.apply(&*edited(&xml, old, new)), ErrorKind::Invalid, because);
    }
    assert_refused(
        document.apply(&*format!("<model>{}", "<a>".repeat(100_000))),
        ErrorKind::Limit,
        "nests",
    );
}

#[test]
fn the_map_layout_is_edited_as_xml_too() {
    let live = Live::cad("maps");
    let (view, mut expected) = (live.view(None), live.json("root"));
    let fillet = format!("<fillet id=\"f1\" edges=\"edge:{MAP_EXTRUDE}:top:0\" radius=\"2\" />");
    let reply = edited(&edited(view.xml(), "12.5", "20"), "\"x\":50,\"y\":0", "\"x\":60,\"y\":0");
    let edit = live.apply(&edited(&reply, "</features>", &format!("{fillet}</features>")), &view);
    expected["featuresById"][MAP_EXTRUDE]["distance"] = json!(20);
    expected["featuresById"][MAP_SKETCH]["data"]["pointsById"][MAP_POINT]["x"] = json!(60);
    expected["featuresById"]["f1"] = json!({"id": "f1", "type": "fillet", "edges": [format!("edge:{MAP_EXTRUDE}:top:0")], "radius": 2});
    expected["featureOrder"].as_array_mut().unwrap().push(json!("f1"));
    assert_eq!(live.json("root"), expected);
    assert_eq!(edit.changes.len(), 3);
}

#[test]
fn rich_text_is_edited_word_by_word() {
    let changes = [
        ("4 Nm</strong>", "5 Nm 🔩</strong>"),
        ("<em>One</em> washer", "One <strong>wash</strong>er"),
        ("the chart", "this chart"),
        ("Two bolts", "Two <underline>long</underline> bolts<hard_break />M6"),
        ("bracket.png", "shelf.png"),
        ("level=\"1\"", "level=\"2\""),
        ("    shim()", "    shim()\n    check()"),
    ];
    for has_view in [true, false] {
        let live = Live::open("richtext");
        let (view, before) = (live.view(None), live.text());
        let change = |text: &str| {
            changes.iter().fold(text.to_owned(), |text, (old, new)| edited(&text, old, new))
        };
        let edit = live
            .apply(&change(if has_view { view.xml() } else { &before }), has_view.then_some(&view));
        assert_eq!(live.text(), change(&before));
        assert!(
            edit.update.len() < 500 && !String::from_utf8_lossy(&edit.update).contains("Tighten")
        );
    }
}

#[test]
fn two_people_can_edit_one_paragraph() {
    let live = Live::open("richtext");
    let view = live.view(None);
    live.apply(&edited(&live.text(), "Tighten to", "🔧 Please tighten to"), None);
    live.apply(&edited(view.xml(), "4 Nm", "5 Nm"), &view);
    live.has("🔧 Please tighten to <strong>5 Nm</strong>");
    assert_refused(
        live.try_apply(&edited(view.xml(), "Tighten", "Turn"), &view),
        ErrorKind::Invalid,
        "someone else",
    );
    assert_refused(
        live.try_apply(&without_line(view.xml(), "Tighten"), &view),
        ErrorKind::Invalid,
        "someone else",
    );
}

#[test]
fn the_start_of_a_clipped_text_can_be_edited() {
    let tail = "and so on ".repeat(5000);
    let live = Live::new(|txn| {
        txn.get_or_insert_text("body").push(txn, &format!("Helo world \x07 {tail}"))
    });
    let view = live.view(600);
    let reply = edited(view.xml(), "Helo world", "Hello <bold>world</bold>");
    assert_refused(live.try_apply(&reply, None), ErrorKind::Invalid, "only in part");
    live.apply(&reply, &view);
    let pieces = live
        .doc
        .get_or_insert_text("body")
        .diff(&live.doc.transact(), yrs::types::text::YChange::identity);
    assert_eq!(pieces[1].attributes.as_ref().unwrap()["bold"], Any::Bool(true));
    assert_eq!(pieces[2].insert, yrs::Out::Any(format!(" \x07 {tail}").into()));
}

#[test]
fn words_that_stand_for_content_never_replace_it() {
    let live = Live::open("bracket");
    let view = live.view(None);
    let (start, end) =
        (view.xml().find("<points>").unwrap(), view.xml().find("</sketch>").unwrap());
    let points = view.xml()[start + "<points>".len()..].split('<').next().unwrap();
    for view_or_not in [Some(&view), None] {
        for (content, stand_in) in
            [(points, "..."), (points, "<!-- same -->"), (&view.xml()[start..end], "…")]
        {
            assert!(
                live.apply(&edited(view.xml(), content, stand_in), view_or_not).changes.is_empty()
            );
        }
        for (content, stand_in, because) in [
            (points, "unchanged", "valid JSON"),
            (points, "{}", "a JSON list"),
            (&view.xml()[start..end], "(as before)", "cannot hold text"),
        ] {
            assert_refused(
                live.try_apply(&edited(view.xml(), content, stand_in), view_or_not),
                ErrorKind::Invalid,
                because,
            );
        }
    }
}

#[test]
fn json_that_is_only_text_keeps_its_layout() {
    let live = Live::new(|txn| txn.get_or_insert_text("file").push(txn, "{\n    \"a\": 1.0\n}\n"));
    let view = live.view(None);
    live.apply(&edited(view.xml(), "1.0", "2.50, // two"), &view);
    assert_eq!(live.text(), "{\n  \"file\": \"{\\n    \\\"a\\\": 2.50, // two\\n}\\n\"\n}\n");
}

#[test]
fn xml_is_read_however_its_lines_end() {
    let whole = edited(&Live::cad("bracket").text(), "Plate", "Slab");
    let single = "Here:\n```xml\n<extrude id=\"e1\" name=\"Slab\" />\n```\n";
    let ends = ["\r", "\r\n"]
        .into_iter()
        .flat_map(|end| [&whole, single].map(|xml| xml.replace('\n', end)));
    for reply in ends.chain([whole.replace('\n', "")]) {
        let live = Live::cad("bracket");
        assert_eq!(
            live.apply(&reply, &live.view(None)).preview,
            "modify extrude e1: name \"Plate\" → \"Slab\"\n"
        );
    }
    let live = Live::cad("bracket");
    assert_refused(live.try_apply("To do:\n- [] the plate", None), ErrorKind::NotFound, "no edit");
    assert_eq!(live.apply("```json\n[]\n```", None).preview, "no changes\n");
}
