// unfray/context, against real Yjs documents.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { apply, assemble, Document, lookup, Profile, serialize } from "unfray/context";
import * as Y from "yjs";

const fixture = (name) =>
  readFileSync(new URL(`../../../tests/cases/yjs/${name}`, import.meta.url));
const changes = (...list) => JSON.stringify({ changes: list });
const modify = (featureId, attributes) => ({ type: "modify", featureId, attributes });
const countTokens = (text) => Math.ceil(text.length / 3);

function load(update) {
  const doc = new Y.Doc();
  Y.applyUpdate(doc, typeof update === "string" ? fixture(`${update}.bin`) : update);
  return doc;
}

function sync(a, b) {
  Y.applyUpdate(a, Y.encodeStateAsUpdate(b));
  Y.applyUpdate(b, Y.encodeStateAsUpdate(a));
}

const tree = (node) =>
  node instanceof Y.XmlText
    ? { delta: node.toDelta() }
    : { tag: node.nodeName, attributes: node.getAttributes(), children: node.toArray().map(tree) };

/** A seeded source of whole numbers below `n`. */
function dice(seed) {
  let state = seed;
  return (n) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state >>> 8) % n;
  };
}

test("a Y.Doc and its update serialise alike", () => {
  for (const name of ["bracket", "awkward", "richtext", "maps"]) {
    assert.equal(serialize(load(name)), serialize(fixture(`${name}.bin`)));
  }
  assert.equal(serialize(load("maps")), fixture("maps.json").toString());
});

test("an edit to rich text leaves all else exactly as Yjs had it", () => {
  const doc = load("richtext");
  const { view } = assemble(doc, "");
  const reply = view.xml
    .replace("the chart", "the 📈 chart")
    .replace("Two bolts", "Two <em>bolts</em>")
    .replace("</prosemirror>", '<heading level="2">Tools</heading></prosemirror>');
  Y.applyUpdate(doc, apply(doc, reply, { view }).update);

  const expected = JSON.parse(fixture("richtext.json")).prosemirror;
  expected[1].children[0].delta[6].insert = "the 📈 chart";
  expected[3].children[0].children[0].children[0].delta = [
    { insert: "Two " },
    { insert: "bolts", attributes: { em: {} } },
  ];
  expected.push({
    tag: "heading",
    attributes: { level: 2 },
    children: [{ delta: [{ insert: "Tools" }] }],
  });
  assert.deepEqual(doc.getXmlFragment("prosemirror").toArray().map(tree), expected);
});

test("an edit merges with concurrent ones, and is one step to undo", () => {
  const [ours, theirs] = [load("bracket"), load("bracket")];
  const features = (doc) => doc.getXmlFragment("features");
  const undo = new Y.UndoManager(features(ours), { trackedOrigins: new Set(["ai"]) });
  const fillet = { type: "fillet", id: "f1", edges: "edge:e1:top:0", radius: 1, name: "🔩" };
  const point = { type: "modify", featureId: "s1", path: "points/p3", attributes: { y: 35 } };
  const reply = changes(
    modify("e1", { distance: 20 }),
    { type: "add", afterFeatureId: "e1", feature: fillet },
    point,
  );
  const { update } = apply(ours, reply, { profile: "cad" });

  features(theirs).get(5).setAttribute("name", "Base");
  features(theirs).get(4).get(0).get(0).insert('[{"id":"p1","x":'.length, "1");
  const theirsAlone = serialize(theirs);
  Y.applyUpdate(ours, update, "ai");
  sync(ours, theirs);
  assert.equal(serialize(ours), serialize(theirs));
  assert.deepEqual(features(theirs).get(5).getAttributes(), {
    id: "e1",
    sketch: "s1",
    distance: "20",
    op: "add",
    name: "Base",
  });
  assert.equal(features(theirs).get(6).getAttribute("name"), "🔩");
  const points = JSON.parse(features(theirs).get(4).get(0).get(0).toString());
  assert.deepEqual([points[0].x, points[2].y], [10, 35]);

  undo.undo();
  assert.equal(serialize(ours), theirsAlone);
});

test("the map layout gets Y.Maps where it has them, and survives concurrent moves", () => {
  const doc = load("maps");
  const root = doc.getMap("root");
  const order = root.get("featureOrder");
  const plane = order.get(2);
  order.push([order.get(4), "gone"]);
  const sketch = { type: "sketch", id: "s2", plane, points: [{ id: "p1", x: 1, y: 2.5 }] };
  Y.applyUpdate(
    doc,
    apply(doc, changes({ type: "add", feature: sketch }), { profile: "cad" }).update,
  );
  const added = root.get("featuresById").get("s2");
  assert.deepEqual(added.get("plane"), { kind: "planeFeatureId", ref: plane });
  assert.equal(added.get("data").get("pointsById").get("p1").get("y"), 2.5);
  assert.deepEqual(order.toArray().sort(), [...root.get("featuresById").keys()].sort());
});

test("whatever three people type and format, unfray reads and edits what Yjs has", () => {
  const WORDS = ["bolt ", "🔩", "é", "<", " ", "螺"];
  const MARKS = [{ em: {} }, { em: null }, { link: { href: "a" } }, { link: null }];
  const delta = (doc) => JSON.parse(serialize(doc)).text;
  const asShown = (text) => {
    const runs = [];
    for (const run of text.toDelta()) {
      const last = runs.at(-1);
      const marks = (each) => JSON.stringify(Object.entries(each.attributes ?? {}).sort());
      if (last && marks(last) === marks(run)) last.insert += run.insert;
      else runs.push(run);
    }
    return runs.some((run) => run.attributes) ? { delta: runs } : text.toString();
  };
  for (let seed = 1; seed <= 60; seed++) {
    const roll = dice(seed);
    const docs = [1, 2, 3].map((clientID) =>
      Object.assign(new Y.Doc({ gc: seed % 2 === 0 }), { clientID }),
    );
    for (let step = 0; step < 40; step++) {
      const text = docs[roll(3)].getText("text");
      const characters = [...text.toString()];
      const from = roll(characters.length + 1);
      const [at, length] = [characters.slice(0, from), characters.slice(from, from + roll(5))].map(
        (part) => part.join("").length,
      );
      if (roll(2)) text.insert(at, WORDS[roll(WORDS.length)]);
      else if (roll(3)) text.format(at, length, MARKS[roll(4)]);
      else text.delete(at, length);
      if (roll(4) === 0) sync(docs[roll(3)], docs[roll(3)]);
    }
    const [doc] = docs;
    const text = doc.getText("text");
    text.insert(0, "Start ", {});
    for (const other of docs) sync(doc, other);
    assert.deepEqual(delta(doc), asShown(text), `seed ${seed}`);

    const { view } = assemble(doc, "");
    const reply = view.xml.replaceAll("bolt", "nut 🧰").replaceAll(/<\/?em>/g, "");
    const expected = text.toString().replaceAll("bolt", "nut 🧰");
    const wasSplit = view.xml.split("bolt").length !== text.toString().split("bolt").length;
    Y.applyUpdate(doc, apply(doc, reply, { view }).update);
    if (!wasSplit) assert.equal(text.toString(), expected, `seed ${seed}`);
    assert.ok(
      text.toDelta().every((run) => !run.attributes?.em),
      `seed ${seed}`,
    );
    assert.deepEqual(delta(doc), asShown(text), `seed ${seed}`);
  }
});

test("a budget is counted by the caller's function", () => {
  const document = new Document(load("bracket"));
  const prompt = document.assemble("Why?", { selection: "e2", budget: 650, countTokens });
  assert.ok(
    prompt.tokens === countTokens(prompt.text) && prompt.tokens <= 650 && prompt.tokens >= 488,
  );
  assert.ok(prompt.shrunk.omitted + prompt.shrunk.stubs.length > 0);
  assert.equal(prompt.messages().messages[0].role, "system");
  assert.ok(prompt.messages("gemini").systemInstruction);
  assert.deepEqual(structuredClone(prompt).view, prompt.view);
  assert.equal(document.lookup("e1"), lookup(fixture("bracket.bin"), "e1"));

  assert.throws(() => document.assemble("", { budget: 650 }), {
    kind: "invalid",
    message: /counts tokens/,
  });
  assert.throws(() => document.assemble("", { budget: 9, countTokens }), { kind: "limit" });
  assert.throws(() => document.assemble("", { budget: 9, countTokens: async () => 1 }), TypeError);
  assert.throws(() => document.assemble("", { countTokens: () => JSON.parse("{") }), SyntaxError);
  assert.equal(assemble(load("bracket"), { prompt: "Why?" }).text, document.assemble("Why?").text);
});

test("refusals have a kind, and leave the module usable", () => {
  const update = fixture("bracket.bin");
  const response = (finish_reason) => ({
    choices: [{ message: { content: changes(modify("e1", { op: "cut" })) }, finish_reason }],
  });
  assert.throws(() => serialize(update.subarray(0, 700)), { name: "TruncatedError" });
  assert.throws(() => serialize(Y.encodeStateAsUpdateV2(load(update))), /v2/);
  assert.throws(() => serialize("text"), TypeError);
  assert.throws(() => apply(update, response("length")), { kind: "truncated" });
  assert.throws(
    () => apply(update, changes(modify("e1", { op: "melt" })), { profile: "cad" }),
    /one of add, cut/,
  );
  assert.throws(() => new Profile({ version: 2 }), /format version 2/);
  assert.equal(apply(update, response("stop")).changes.length, 1);
  assert.equal(new Profile("cad").lookupTool().function.name, "lookup");
});

test("the deepest document does not overflow the stack", () => {
  const doc = new Y.Doc();
  let parent = doc.getXmlFragment("features");
  for (let depth = 0; depth < 255; depth++) {
    parent.push([new Y.XmlElement("g")]);
    parent = parent.get(0);
  }
  parent.push([new Y.XmlText("deep")]);
  const { view } = assemble(doc, "");
  Y.applyUpdate(doc, apply(doc, view.xml.replace("deep", "deeper"), { view }).update);
  assert.equal(parent.get(0).toString(), "deeper");
});

test("any history of nested types reads as Yjs reads it, however it is encoded", () => {
  const make = [() => new Y.Map(), () => new Y.Array(), () => new Y.Text("t"), () => 7, () => "🔩"];
  const isContainer = (value) => value instanceof Y.Map || value instanceof Y.Array;
  for (let seed = 1; seed <= Number(process.env.SEEDS ?? 60); seed++) {
    const roll = dice(seed);
    const docs = [1, 2, 3].map((clientID) =>
      Object.assign(new Y.Doc({ gc: roll(3) > 0 }), { clientID }),
    );
    const undo = new Y.UndoManager(docs[1].getMap("root"), { captureTimeout: 0 });
    const updates = [];
    for (const doc of docs) doc.on("update", (update) => updates.push(update));
    for (let step = 0; step < 80; step++) {
      let at = docs[roll(3)].getMap("root");
      while (roll(4) > 0) {
        const inner = [...(at instanceof Y.Map ? at.values() : at)].filter(isContainer);
        at = inner[roll(inner.length + 1)] ?? at;
      }
      const [adds, value] = [roll(4) > 0, make[roll(make.length)]()];
      if (at instanceof Y.Map) at[adds ? "set" : "delete"](`k${roll(4)}`, value);
      else if (adds) at.insert(roll(at.length + 1), [value, 1]);
      else if (at.length > 0) at.delete(roll(at.length));
      if (roll(6) === 0) undo[roll(3) ? "undo" : "redo"]();
      if (roll(5) === 0) sync(docs[roll(3)], docs[roll(3)]);
    }
    for (const other of [...docs, ...docs]) sync(docs[0], other);
    for (const source of [...docs, Y.mergeUpdates(updates)]) {
      const expected = (source instanceof Y.Doc ? source : load(source)).getMap("root").toJSON();
      assert.deepEqual(JSON.parse(serialize(source)).root, expected, `seed ${seed}`);
    }
  }
});

test("an unknown option is a TypeError, since it may be a guard that is misspelt", () => {
  const doc = load("bracket");
  const [document, { view }, reply] = [new Document(doc), assemble(doc, "x"), changes()];
  for (const [call, message] of [
    [() => apply(doc, reply, view), /no option version here: the options are profile, view/],
    [() => apply(doc, reply, JSON.stringify(view)), /must be an object/],
    [() => apply(doc, reply, { veiw: view }), /no option veiw/],
    [() => apply(doc, reply, { finish_reason: "length" }), /no option finish_reason/],
    [() => assemble(doc, "x", { budgt: 500 }), /no option budgt/],
    [() => assemble(doc, "x", "cad"), /must be an object/],
    [() => assemble(doc, { prompt: "x", budgt: 500 }), /no option budgt/],
    [() => assemble(doc, { prompt: "x" }, { budget: 500 }), /in the same object/],
    [() => serialize(doc, { profil: "cad" }), /no option profil/],
    [() => lookup(doc, "e1", { cont: 2 }), /no option cont/],
    [() => new Document(doc, { view }), /no option view/],
    [() => document.apply(reply, { profile: "cad" }), /no option profile/],
    [() => document.assemble("x", { profile: "cad" }), /no option profile/],
    [() => assemble(doc, "x", { countTokens: (text) => text.split(" ") }), /not an array$/],
    [() => assemble(doc, "x", { countTokens: (text) => text }), /not string$/],
  ]) {
    assert.throws(call, { name: "TypeError", message });
  }
});

test("an empty root of a live document takes its first element, of the root's own kind", () => {
  const reply = changes({ type: "add", feature: { type: "note", id: "a" } });
  for (const profile of [null, { version: 1, layout: { elements: "list" } }]) {
    for (const [getter, type] of [
      ["getArray", Y.Map],
      ["getXmlFragment", Y.XmlElement],
    ]) {
      const doc = new Y.Doc();
      const root = doc[getter]("list");
      for (const state of ["never written to", "emptied"]) {
        const { view } = assemble(doc, "Add a note", { profile });
        Y.applyUpdate(doc, apply(doc, reply, { profile, view }).update);
        assert.ok(root.get(0) instanceof type, `${getter}, ${state}`);
        root.delete(0);
      }
    }
  }
});
