//! Reading and serialising.

use unfray::ErrorKind;
use unfray::context::Document;
use yrs::{
    Any, Array, ArrayPrelim, Map, MapPrelim, ReadTxn, StateVector, Text, Transact, WriteTxn,
};
use yrs::{Xml, XmlElementPrelim, XmlFragment, XmlTextPrelim};

use crate::support::*;

#[test]
fn fixtures_serialise_to_their_xml() {
    for name in ["bracket", "awkward"] {
        let expected = String::from_utf8(fixture(&format!("{name}.xml"))).unwrap();
        let xml = Document::new(&fixture(&format!("{name}.bin"))).unwrap().serialize();
        assert_eq!(xml_events(&xml), xml_events(&expected));
        assert_eq!(Live::cad(name).text(), xml);
    }
}

#[test]
fn the_map_layout_serialises_to_its_json() {
    assert_eq!(Live::open("maps").text().as_bytes(), fixture("maps.json"));
}

#[test]
fn rich_text_keeps_its_marks_and_escapes_what_was_typed() {
    let live = Live::open("richtext");
    live.has("<heading level=\"1\">Assembly notes</heading>");
    live.has("Tighten to <strong>4 Nm</strong>, <em>never <strong>more</strong></em>. See ");
    live.has("<link href=\"https://example.com/?a=1&amp;b=2\" title=\"null\">the chart</link>.");
    live.has("A typed &lt;strong&gt; is text, and so is <code>a &lt; b</code><hard_break />Second line 🔧");
    live.has("<code_block language=\"python\">if gap &lt; 2:\n    shim()</code_block>");
    live.has("<image alt=\"The &quot;L&quot; bracket\" src=\"bracket.png\" />");
}

#[test]
fn names_and_characters_that_xml_forbids_are_escaped() {
    let live = Live::new(|txn| {
        let root = txn.get_or_insert_xml_fragment("1st root");
        let element = root.push_back(
            txn,
            XmlElementPrelim::new("a><b", [XmlTextPrelim::new("\x1b[2J\u{9b}\r").into()]),
        );
        for name in ["x=\"1\" y", "xlink:href", "_stub", "", "xmlns"] {
            element.insert_attribute(txn, name, "\0");
        }
    });
    live.has("<_x0031_st_x0020_root>");
    live.has("<a_x003E__x003C_b _x_=\"␀\" _x005F_stub=\"␀\" x_x003D__x0022_1_x0022__x0020_y=\"␀\" xlink_x003A_href=\"␀\" _x0078_mlns=\"␀\">␛[2J&#155;&#13;<");
}

#[test]
fn other_roots_stand_beside_the_fragment() {
    let live = Live::open("bracket");
    {
        let mut txn = live.doc.transact_mut();
        txn.get_or_insert_text("notes").push(&mut txn, "a < b");
        txn.get_or_insert_map("meta").insert(
            &mut txn,
            "view",
            MapPrelim::from([("zoom", ArrayPrelim::from([1.5, 1e21]))]),
        );
    }
    live.has("<view>{\"zoom\":[1.5,1e+21]}</view>");
    live.has("<notes>a &lt; b</notes>");
}

#[test]
fn a_document_without_xml_is_json() {
    let live = Live::new(|txn| {
        let text = txn.get_or_insert_text("body");
        text.push(txn, "ab");
        text.format(txn, 1, 1, [("bold".into(), true.into())].into());
        txn.get_or_insert_array("list").insert_range(
            txn,
            0,
            [Any::from(f64::NAN), Any::Buffer([1, 2].into())],
        );
    });
    let expected = serde_json::json!({
        "body": {"delta": [{"insert": "a"}, {"insert": "b", "attributes": {"bold": true}}]},
        "list": [null, "AQI="],
    });
    assert_eq!(serde_json::from_str::<serde_json::Value>(&live.text()).unwrap(), expected);
    assert_eq!(Document::new(&[0, 0]).unwrap().serialize(), "{}\n");
}

#[test]
fn every_prefix_of_an_update_is_refused() {
    for name in ["awkward.bin", "richtext.bin", "maps.bin"] {
        let update = fixture(name);
        for end in 0..update.len() {
            assert_refused(Document::new(&update[..end]), ErrorKind::Truncated, "cut short");
        }
    }
}

#[test]
fn an_update_that_is_not_a_whole_v1_document_is_refused() {
    let live = Live::open("bracket");
    let edit = live.change(serde_json::json!([modify("e1", serde_json::json!({"distance": 1}))]));
    assert_refused(Document::new(&edit.update), ErrorKind::Truncated, "incomplete");
    let v2 = live.doc.transact().encode_state_as_update_v2(&StateVector::default());
    assert_refused(Document::new(&v2), ErrorKind::Invalid, "v2");
    assert_refused(
        Document::new(&[live.update(), edit.update].concat()),
        ErrorKind::Invalid,
        "after its end",
    );
    assert!(
        Document::new(&fixture("bracket.xml")).unwrap_err().message().contains("no Yjs update")
    );
}

#[test]
fn declared_sizes_and_nesting_are_not_trusted() {
    let billions = [0xff, 0xff, 0xff, 0xff, 0x07];
    // One client with one block, which puts one value into the root `a`.
    let value = |value: &[u8]| [&[1, 1, 1, 0, 8, 1, 1, b'a', 1], value, &[0]].concat();
    assert_eq!(
        Document::new(&value(&[126])).unwrap().serialize(),
        "{\n  \"a\": [\n    null\n  ]\n}\n"
    );
    for update in [
        billions.into(),
        value(&[&[118], &billions[..]].concat()),
        value(&[&[117], &billions[..]].concat()),
    ] {
        assert!(Document::new(&update).is_err());
    }
    assert_refused(Document::new(&value(&[117, 1].repeat(100_000))), ErrorKind::Limit, "nests");
    // A block that follows itself.
    assert_refused(
        Document::new(&[1, 1, 1, 0, 0x84, 1, 0, 1, b'x', 0]),
        ErrorKind::Invalid,
        "circle",
    );
}

#[test]
fn the_deepest_document_can_be_shown_and_edited() {
    let nested = |depth| {
        Live::new(|txn| {
            let mut element = txn
                .get_or_insert_xml_fragment("features")
                .push_back(txn, XmlElementPrelim::empty("g"));
            for _ in 1..depth {
                element = element.push_back(txn, XmlElementPrelim::empty("g"));
            }
            element.push_back(txn, XmlTextPrelim::new("deep"));
        })
    };
    let live = nested(255);
    let view = live.view(None);
    live.apply(&edited(view.xml(), "deep", "deeper"), &view);
    live.has(">deeper<");
    assert!(live.view(3000).xml().contains("_gap") || live.view(3000).xml().contains("_stub"));
    assert_refused(Document::new(&nested(257).update()), ErrorKind::Limit, "nests");
}

#[test]
fn lookup_gives_what_a_prompt_left_out() {
    let document = Live::tower(100).document();
    assert_eq!(
        document.lookup("e7", 1).unwrap(),
        "<extrude id=\"e7\" distance=\"5\" op=\"add\" sketch=\"s7\" />\n"
    );
    assert_eq!(document.lookup("s7", 4).unwrap().matches(" id=").count(), 4);
    assert_refused(document.lookup("e0", 1), ErrorKind::NotFound, "no feature \"e0\"");
}
