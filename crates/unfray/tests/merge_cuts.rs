//! Every place at which an item can be cut, against each way in which a model takes it up again.

#![cfg(feature = "merge")]

use serde_json::{Value, json};
use unfray::Extractor;
use unfray::merge::{Format, merge};

/// The two chunks bare, in fences, and with an apology.
fn framings(first: &str, next: &str, language: &str) -> [[String; 2]; 3] {
    [
        [first.into(), next.into()],
        [format!("```{language}\n{first}"), format!("```{language}\n{next}\n```")],
        [first.into(), format!("Sorry, I was cut off. Continuing:\n\n{next}")],
    ]
}

fn assert_value(first: &str, next: &str, format: Format, due: &Value) {
    for chunks in framings(first, next, format.name()) {
        let merged = merge(&chunks, format).unwrap();
        let found = merged.extract(&Extractor::new()).map(|report| report.value().to_string());
        let found = found.ok().and_then(|text| serde_json::from_str::<Value>(&text).ok());
        assert_eq!(found.as_ref(), Some(due), "{chunks:#?}");
    }
}

#[test]
fn a_json_container_that_is_opened_again_loses_and_doubles_nothing() {
    let names = ["ash", "elm", "fir", "oak", "yew"];
    let items: [fn(usize, &str) -> Value; 2] = [
        |id, name| json!({"id": id, "name": name, "tags": [format!("t{id}"), "tree"]}),
        |id, name| json!([name, id * 37]),
    ];
    let wrappers: [fn(&[Value]) -> Value; 3] = [
        |items| json!(items),
        |items| json!({"items": items}),
        |items| json!({"about": "Trees", "data": {"rows": items}, "total": 5}),
    ];
    let writers = [|value: &Value| format!("{value}"), |value: &Value| format!("{value:#}")];
    for item in items {
        let items: Vec<_> = names.iter().zip(1..).map(|(name, id)| item(id, name)).collect();
        let opener = items[0].to_string().remove(0);
        for (wrap, write) in wrappers.iter().flat_map(|wrap| writers.map(|write| (wrap, write))) {
            let (whole, text) = (wrap(&items), write(&wrap(&items)));
            let start_of = |name| text[..text.find(name).unwrap()].rfind(opener).unwrap();
            for cut in start_of("oak")..start_of("yew") {
                for from in 1..=3 {
                    assert_value(&text[..cut], &write(&wrap(&items[from..])), Format::Json, &whole);
                }
            }
        }
    }
}

#[test]
fn a_yaml_parent_that_is_named_again_loses_and_doubles_nothing() {
    let names = ["web", "cache", "search", "mail"];
    let entries: [fn(&str) -> String; 2] = [
        |name| format!("  {name}:\n    image: {name}:latest\n    restart: always\n"),
        |name| format!("  - name: {name}\n    zones:\n      - {name}-a\n    size: 2\n"),
    ];
    for entry in entries {
        let write = |names: &[&str]| {
            names.iter().fold(String::from("services:\n"), |text, name| text + &entry(name))
        };
        let text = write(&names);
        let whole: Value = Extractor::new().format(unfray::Format::Yaml).extract(&text).unwrap();
        for cut in write(&names[..2]).len()..write(&names[..3]).len() {
            for from in 1..=2 {
                assert_value(&text[..cut], &write(&names[from..]), Format::Yaml, &whole);
            }
        }
    }
}

/// Tokenizers give the last space of an indentation to the word after it, so the cut comes there.
#[test]
fn a_cut_in_an_indentation_keeps_the_depth_of_its_line() {
    let python = "def total(rows):\n    sum = 0\n    for row in rows:\n        if row.ok:\n            \
                  sum += row.size\n        seen.add(row)\n    return sum";
    let yaml = "jobs:\n  build:\n    image: rust\n    steps:\n      - fetch\n      - compile\n  \
                lint:\n    image: node";
    for (text, language) in [(python, "python"), (yaml, "yaml")] {
        for (line, _) in text.match_indices("\n ").skip(1) {
            let cut = text.len() - text[line..].trim_start().len() - 1;
            let first = format!("```{language}\n{}", &text[..cut]);
            for from in [cut, line + 1] {
                for lead in [String::new(), format!("```{language}\n")] {
                    let chunks = [first.clone(), format!("{lead}{}\n```", &text[from..])];
                    let merged = merge(&chunks, Format::Auto).unwrap();
                    assert_eq!(merged.text(), format!("```{language}\n{text}\n```"), "{chunks:#?}");
                }
            }
        }
    }
}
