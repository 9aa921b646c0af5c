//! Inputs so large that quadratic work on them would not end, or so shaped that they are refused.

use serde_json::{Value, json};
use unfray::ErrorKind;
use unfray::context::{Document, Profile, Request};
use yrs::{Any, Array, Map, Text, WriteTxn, XmlElementPrelim, XmlFragment};

use crate::support::*;

const MANY: usize = 12_000;

fn many<T>(make: impl Fn(usize) -> T) -> impl Iterator<Item = T> {
    (0..MANY).map(make)
}

fn add(id: String, after: Value) -> Value {
    json!({"type": "add", "afterFeatureId": after, "feature": {"type": "box", "id": id}})
}

#[test]
fn many_changes_to_a_list_give_the_order_that_a_vector_gets() {
    let live = Live::tower(0).with(Profile::default());
    let (mut changes, mut order) = (Vec::new(), vec!["xy".to_owned()]);
    for step in 0..MANY {
        let at = step * 7919 % order.len();
        let id = if step % 4 > 1 { order.remove(at) } else { format!("b{step}") };
        let to = step * 104_729 % (order.len() + 1);
        let after = json!(to.checked_sub(1).map(|before| &order[before]));
        changes.push(match step % 4 {
            2 => json!({"type": "reorder", "featureId": id, "afterFeatureId": after}),
            3 => json!({"type": "remove", "featureId": id}),
            _ => add(id.clone(), after),
        });
        if step % 4 != 3 {
            order.insert(to, id);
        }
    }
    live.change(changes.into());
    assert_eq!(live.ids(), order.join(" "));
}

#[test]
fn many_changes_reach_into_two_sketches_by_turns() {
    let live = Live::tower(2);
    let sketch = |n: usize| ["s1", "s2"][n % 2];
    let added = many(
        |n| json!({"type": "add", "featureId": sketch(n), "path": "points", "item": {"id": format!("q{n}"), "x": 0, "y": 0}}),
    );
    let moved = many(
        |n| json!({"type": "modify", "featureId": sketch(n), "path": format!("points/q{n}"), "attributes": {"y": -1}}),
    );
    live.change(added.chain(moved).collect());
    assert_eq!(live.text().matches("\"y\":-1").count(), MANY);
}

#[test]
fn one_element_takes_many_fields() {
    let live = Live::open("bracket");
    for target in ["meta", "e1"] {
        let changes = many(|n| modify(target, json!({format!("k{n}"): n})));
        assert_eq!(live.change(changes.collect()).changes.len(), MANY);
    }
    let entries: String = many(|n| format!("<x{n}>1</x{n}>")).collect();
    assert_eq!(
        live.apply(&format!("<model><meta>{entries}</meta></model>"), None).changes.len(),
        MANY
    );
    let by_turns = many(|n| {
        [modify("meta", json!({"k0": n})), json!({"type": "modify", "featureId": "k1", "text": n})]
    });
    let reply = Value::from_iter(by_turns.flatten()).to_string();
    assert_refused(
        Live::new(|txn| _ = txn.get_or_insert_map("meta").insert(txn, "k1", 1))
            .try_apply(&reply, None),
        ErrorKind::Limit,
        "put those to it together",
    );
}

#[test]
fn many_elements_name_items_of_one_large_sketch() {
    let live = Live::cad("bracket");
    let lines = many(
        |n| json!({"type": "add", "featureId": "s1", "path": "entities", "item": {"id": format!("m{n}"), "type": "line", "start": "p1", "end": "p2"}}),
    );
    let revolves = many(
        |n| json!({"type": "add", "feature": {"type": "revolve", "id": format!("r{n}"), "sketch": "s1", "axis": format!("m{n}"), "angle": 9}}),
    );
    live.change(lines.chain(revolves).collect());
    live.refuses(
        json!([{"type": "remove", "featureId": "s1", "path": "entities/m7"}]),
        "axis of revolve r7",
    );
}

#[test]
fn many_single_elements_embeds_and_quoted_tags_are_read() {
    let live = Live::tower(0).with(Profile::default());
    let boxes: String = many(|n| format!("<box id=\"b{n}\" />\n")).collect();
    assert_eq!(live.apply(&boxes, &live.view(None)).changes.len(), MANY);
    let quoted = format!("\"{}\"\n<box id=\"last\" />", "a</think>".repeat(20 * MANY));
    assert_eq!(live.apply(&quoted, None).changes.len(), 1);

    let live = Live::new(|txn| {
        let text = txn.get_or_insert_text("body");
        many(|n| Any::from(n as f64)).for_each(|embed| _ = text.insert_embed(txn, 0, embed));
    });
    let view = live.view(None);
    live.apply(&view.xml().replace("<_embed>", "<_embed>-1"), &view);
    assert_eq!(live.text().matches("-1").count(), MANY);
}

#[test]
fn a_long_chain_of_references_fits_a_budget() {
    let live = Live::tower(0).with(Profile::default());
    let chained = many(|n| format!("<box id=\"b{}\" on{n}=\"b{n}\" />\n", n + 1));
    live.apply(&chained.collect::<String>(), None);
    let selection = json!("b6000");
    let prompt = live.document().assemble(&Request::new("").selection(&selection).budget(2000));
    assert!(prompt.unwrap().text.contains("<box id=\"b5995\" on5994"));
}

#[test]
fn an_edit_cannot_nest_a_document_past_what_can_be_read() {
    let live = Live::new(|txn| {
        txn.get_or_insert_xml_fragment("features").push_back(txn, XmlElementPrelim::empty("g"));
        txn.get_or_insert_map("meta").insert(txn, "a", Any::Null);
    });
    let nest = |id: &str, depth| {
        format!(
            "<g id=\"{id}\">{}<g id=\"in-{id}\" />{}</g>\n",
            "<g>".repeat(depth),
            "</g>".repeat(depth)
        )
    };
    assert_refused(live.try_apply(&nest("a", 270), None), ErrorKind::Invalid, "256 deep");
    let whole = format!("<model><features>{}</features></model>", nest("a", 270));
    assert_refused(live.try_apply(&whole, None), ErrorKind::Invalid, "256 deep");
    live.apply(&(nest("a", 200) + &nest("b", 200)), None);
    live.refuses(json!([{"type": "reorder", "featureId": "a", "parentId": "in-b"}]), "256 deep");

    let deep = (0..100).fold(json!(1), |inner, _| json!({"a": [inner]}));
    let at =
        |path: String| json!({"type": "modify", "featureId": "meta", "path": path, "text": deep});
    live.refuses(json!([at("a".into()), at("a".to_owned() + &"/a/0".repeat(100))]), "256 deep");
}

fn number(number: usize) -> Vec<u8> {
    if number < 128 {
        vec![number as u8]
    } else {
        [vec![number as u8 | 128], self::number(number >> 7)].concat()
    }
}

#[test]
fn too_many_concurrent_inserts_at_one_place_are_refused() {
    // Each client has one block: a letter in the root text `t`, or a value under the key `k`.
    for block in [&[4, 1, 1, b't', 1, b'a'][..], &[0x28, 1, 1, b't', 1, b'k', 1, 120]] {
        let update = |clients| {
            let blocks =
                (1..=clients).flat_map(|client| [&[1], &*number(client), &[0], block].concat());
            [number(clients), blocks.collect(), vec![0]].concat()
        };
        assert!(Document::new(&update(4000)).is_ok());
        assert_refused(Document::new(&update(MANY)), ErrorKind::Limit, "at one place");
        assert_refused(Document::new(&update(50_001)), ErrorKind::Limit, "50000 clients");
    }
}

#[test]
fn too_many_names_of_marks_in_one_text_are_refused() {
    // One client opens a mark and types a letter, again and again.
    let pairs = many(|n| {
        let start =
            if n == 0 { vec![6, 1, 1, b't'] } else { [vec![0x86, 1], number(2 * n - 1)].concat() };
        [&*start, format!("\x05{n:05}\x04true").as_bytes(), &[0x84, 1], &number(2 * n), &[1, b'a']]
            .concat()
    });
    let update =
        [vec![1], number(2 * MANY), vec![1, 0], pairs.flatten().collect(), vec![0]].concat();
    assert_refused(Document::new(&update), ErrorKind::Limit, "marks");
}

#[test]
fn too_many_deletions_inside_one_long_insert_are_refused() {
    let update = |count| {
        let text = [vec![1, 1, 1, 0, 4, 1, 1, b't'], number(count * 2), b"ab".repeat(count)];
        let deletions = (0..count).flat_map(|n| [number(2 * n), vec![1]].concat());
        [text.concat(), vec![1, 1], number(count), deletions.collect()].concat()
    };
    assert!(Document::new(&update(MANY)).unwrap().serialize().contains(&"b".repeat(MANY)));
    assert_refused(Document::new(&update(200_000)), ErrorKind::Limit, "one long insert");
}

#[test]
fn a_long_text_with_marks_takes_many_edits() {
    let live = Live::new(|txn| {
        let body = txn.get_or_insert_text("body");
        body.push(txn, &many(|n| format!("🔩 old {n} ")).collect::<String>());
        body.format(txn, 3, 90_000, [("link".into(), "long ".repeat(MANY).into())].into());
    });
    let view = live.view(None);
    let reply = view.xml().replace("0 🔩 old", "0 🔩 new");
    live.apply(&reply, &view);
    assert_eq!(live.view(None).xml(), reply);
}

#[test]
fn a_long_list_of_plain_values_takes_many_edits() {
    let live =
        Live::new(|txn| txn.get_or_insert_array("list").insert_range(txn, 0, many(|n| n as f64)));
    let wanted = json!({"list": Value::from_iter(many(|n| [json!(n), json!("new")]).flatten())});
    live.apply(&wanted.to_string(), None);
    assert_eq!(serde_json::from_str::<Value>(&live.text()).unwrap(), wanted);
}
