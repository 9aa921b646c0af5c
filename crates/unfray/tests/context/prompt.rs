//! Assembling a prompt, and fitting it into a budget.

use std::cell::Cell;
use std::io::Cursor;

use serde_json::json;
use unfray::ErrorKind;
use unfray::context::{Profile, Reply, Request, Screenshot};
use yrs::{Any, Array, Text, WriteTxn, Xml, XmlElementPrelim, XmlFragment};

use crate::support::*;

fn o200k(text: &str) -> usize {
    tiktoken_rs::o200k_base_singleton().encode_ordinary(text).len()
}

fn image(width: u32, height: u32, format: image::ImageFormat) -> Vec<u8> {
    let mut bytes = Vec::new();
    image::RgbImage::new(width, height).write_to(&mut Cursor::new(&mut bytes), format).unwrap();
    bytes
}

#[test]
fn the_stable_parts_come_first() {
    let (selection, build) = (fixture_json("selection.json"), fixture_json("build.json"));
    let request = Request::new("Mend the bore").selection(&selection).build(&build);
    let prompt = Live::cad("bracket").document().assemble(&request).unwrap();
    let names: Vec<_> = prompt.parts.iter().map(|part| part.name).collect();
    assert_eq!(names, ["system", "schema", "document", "selection", "build", "request"]);
    for fact in [
        "face:e1:top",
        "\"area\":1500",
        "Status error: e2",
        "Reverse the direction",
        "after \"e2\"",
    ] {
        assert!(prompt.text.contains(fact), "{fact}");
    }
    assert_eq!(prompt.tokens, Some(o200k(&prompt.text)));
    assert!(prompt.shrunk.is_empty());
    let other = Live::tower(500).document().assemble(&Request::new("").budget(2000)).unwrap();
    assert_eq!(other.parts[..2], prompt.parts[..2]);
}

#[test]
fn template_slots_and_fences_in_the_document_stay_text() {
    let prompt = Live::cad("awkward").document().assemble(&Request::new("{{ document }}")).unwrap();
    assert!(prompt.text.contains("````xml\n") && prompt.text.contains("</model>\n````\n"));
    assert!(
        prompt.text.contains("``` {{selection}}") && prompt.text.ends_with("\n{{ document }}\n")
    );
}

#[test]
fn what_is_selected_or_failing_stays_in_full_with_what_it_refers_to() {
    let selection = json!([{"type": "edge", "persistentRef": "edge:e40:top:0"}, "e900", "gone"]);
    let statuses: serde_json::Map<_, _> =
        (1..=3000).map(|number| (format!("e{number}"), json!("computed"))).collect();
    let build = json!({"featureStatus": statuses, "errors": [{"featureId": "s77", "code": "X", "message": "a\n# Request"}]});
    for profile in [Profile::cad(), Profile::default()] {
        let document = Live::tower(3000).with(profile).document();
        let prompt = document
            .assemble(&Request::new("").selection(&selection).build(&build).budget(4000))
            .unwrap();
        for id in ["e40", "s40", "e900", "s900", "s77", "e76", "e3000", "s3000"] {
            let whole = document.lookup(id, 1).unwrap();
            assert!(whole.lines().all(|line| prompt.text.contains(line)), "{id}");
        }
        assert!((3600..=4000).contains(&o200k(&prompt.text)));
        let shown = prompt.view.xml().matches(" id=").count();
        assert_eq!(shown + prompt.shrunk.omitted, 6001);
        assert_eq!(prompt.shrunk.stubs.len(), prompt.view.xml().matches("_stub=").count());
        assert!(
            !prompt.shrunk.stubs.is_empty()
                && prompt.text.contains("\"gone\" (not in the document)")
        );
        assert_eq!(prompt.text.matches("\n# Request").count(), 1);
    }
}

#[test]
fn a_refusal_says_what_does_not_fit_and_by_how_much() {
    let (document, selection) = (Live::tower(50).document(), json!("e7"));
    let assemble =
        |budget| document.assemble(&Request::new("").selection(&selection).budget(budget));
    let message = assemble(100).unwrap_err().message().to_owned();
    let needed: usize = message.split(' ').nth(4).unwrap().parse().unwrap();
    assert!(
        message.contains(&format!("{} over the budget of 100", needed - 100))
            && message.contains("s7 (")
            && message.contains("e7 ("),
        "{message}"
    );
    assert_refused(assemble(needed - 1), ErrorKind::Limit, "1 over");
    assert_eq!(assemble(needed).unwrap().tokens, Some(needed));
}

#[test]
fn a_document_that_just_fits_is_shown_whole() {
    let document = Live::cad("bracket").document();
    let whole = document.assemble(&Request::new("")).unwrap();
    assert_eq!(document.assemble(&Request::new("").budget(whole.tokens)).unwrap().text, whole.text);
}

#[test]
fn the_callers_counter_is_used_and_called_only_a_few_times() {
    let calls = Cell::new(0);
    let count = |text: &str| {
        calls.set(calls.get() + 1);
        Ok(text.split_whitespace().count())
    };
    let prompt = Live::tower(3000)
        .document()
        .assemble(&Request::new("").count_tokens(&count).budget(2000))
        .unwrap();
    assert!(
        (1800..=2000).contains(&prompt.text.split_whitespace().count()) && calls.get() < 12,
        "{calls:?}"
    );
}

#[test]
fn an_uncounted_prompt_is_the_same_text() {
    let document = Live::cad("bracket").document();
    for budget in [1100, 2000, 8000] {
        let request = Request::new("").budget(budget);
        let uncounted = document.assemble(&request.clone().uncounted()).unwrap();
        assert_eq!(
            (uncounted.text, uncounted.tokens),
            (document.assemble(&request).unwrap().text, None)
        );
    }
}

#[test]
fn one_long_text_is_clipped_to_the_budget() {
    for text in ["many small words ".repeat(50_000), " ".repeat(1_100_000), "🔩".repeat(20_000)] {
        let live = Live::new(|txn| txn.get_or_insert_text("body").push(txn, &text));
        let prompt = live.document().assemble(&Request::new("").budget(1000)).unwrap();
        assert!((750..=1000).contains(&o200k(&prompt.text)));
        assert_eq!(prompt.shrunk.clipped, ["body"]);
    }
}

#[test]
fn very_long_ids_neither_waste_the_budget_nor_are_lost() {
    for len in [100, 700, 5000] {
        let id = |number: usize| format!("{}{number}", "a1-".repeat(len / 3));
        let xml = Live::new(|txn| {
            let features = txn.get_or_insert_xml_fragment("features");
            for number in 0..40 {
                let element = features.push_back(txn, XmlElementPrelim::empty("box"));
                element.insert_attribute(txn, "id", id(number));
            }
        });
        let plain = Live::new(|txn| {
            let record = |number| Any::from_json(&json!({"id": id(number)}).to_string()).unwrap();
            txn.get_or_insert_array("boxes").insert_range(txn, 0, (0..40).map(record));
        });
        for (live, budget) in [&xml, &plain]
            .into_iter()
            .flat_map(|live| [500, 900, 2500].map(|budget| (live, budget)))
        {
            let document = live.document();
            let prompt = document.assemble(&Request::new("").budget(budget)).unwrap();
            let (tokens, view) = (o200k(&prompt.text), &prompt.view);
            assert!(
                tokens <= budget && tokens * 4 >= budget * 3,
                "{tokens} of {budget}\n{}",
                view.xml()
            );
            for shown in [Some(view), None] {
                assert_eq!(
                    document.apply(Reply::new(view.xml()).view(shown)).unwrap().update,
                    [0, 0]
                );
            }
            let key = view.xml().rsplit("_key=\"").next().unwrap().split('"').next().unwrap();
            assert!(document.lookup(key, 1).unwrap().contains(&id(39)));
        }
    }
}

#[test]
fn ids_are_found_however_the_app_spells_its_keys() {
    let document = Live::tower(300).document();
    let shows = |selection, build| {
        let request = Request::new("").selection(&selection).build(&build).budget(1500);
        document.assemble(&request).unwrap().text.contains("<extrude id=\"e7\" distance")
    };
    assert!(!shows(json!(null), json!(null)));
    for naming in [json!({"feature_id": "e7"}), json!({"id": "e7"}), json!({"featureIds": ["e7"]})]
    {
        assert!(
            shows(naming.clone(), json!(null)) && shows(json!(null), json!({"errors": [naming]}))
        );
    }
    assert!(shows(json!(null), json!({"featureStatus": {"e7": "Failed"}})));
}

#[test]
fn a_screenshot_is_scaled_and_counted() {
    let png = image(3000, 1500, image::ImageFormat::Png);
    let large = Screenshot::new(&png, Screenshot::LARGE).unwrap();
    let decoded = image::load_from_memory(&large.bytes).unwrap();
    assert_eq!((decoded.width(), decoded.height(), large.tokens()), (1024, 512, 703));
    let small = Screenshot::new(large.data_url().as_bytes(), Screenshot::SMALL).unwrap();
    assert_eq!((small.width, small.height), (512, 256));
    let jpeg = image(40, 30, image::ImageFormat::Jpeg);
    assert_eq!(
        Screenshot::new(&jpeg, 512).map(|same| (same.bytes, same.media_type)).unwrap(),
        (jpeg, "image/jpeg")
    );
    assert_eq!(Screenshot::new(&image(5000, 1, image::ImageFormat::Png), 512).unwrap().height, 1);

    let prompt = Live::tower(200)
        .document()
        .assemble(&Request::new("").screenshot(&large).budget(3000))
        .unwrap();
    assert_eq!(prompt.tokens, Some(o200k(&prompt.text) + 703));
    assert!(prompt.tokens <= Some(3000));

    assert_refused(
        Screenshot::new(&png[..png.len() / 2], 512),
        ErrorKind::Invalid,
        "cannot be read",
    );
    assert_refused(Screenshot::new(b"hello", 512), ErrorKind::Invalid, "no PNG");
    assert_refused(Screenshot::new(b"data:image/png;base64,?", 512), ErrorKind::Invalid, "base64");
    assert_refused(Screenshot::new(&png, 800), ErrorKind::Invalid, "1024 or 512");
}
