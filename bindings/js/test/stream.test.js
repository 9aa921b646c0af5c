import assert from "node:assert/strict";
import { test } from "node:test";
import { Extractor, InvalidError, LimitError, TruncatedError } from "unfray";
import * as lite from "unfray/lite";
import { z } from "zod";
import { CASES, outcome, random } from "./support.js";

const pieces = (text, size = 3) => text.match(new RegExp(`[^]{1,${size}}`, "g"));

test("any split ends as the whole text does, and no snapshot ever changes", () => {
  const pick = random(2);
  for (const { id, input, options } of CASES) {
    const extractor = new Extractor(options);
    for (const whole of [input, new TextEncoder().encode(input)]) {
      const [stream, snapshots] = [extractor.stream(), []];
      for (let at = 0, size = 0; at < whole.length; at += size) {
        size = 1 + pick(7);
        stream.feed(whole.slice(at, at + size));
        if (pick(3) > 0) snapshots.push([stream.snapshot(), structuredClone(stream.value)]);
      }
      assert.deepEqual(
        outcome(() => stream.report()),
        outcome(() => extractor.report(input)),
        id,
      );
      for (const [snapshot, copy] of snapshots) assert.deepEqual(snapshot, copy, id);
    }
  }
});

for (const [name, make] of Object.entries({ main: Extractor, lite: lite.Extractor })) {
  test(`${name}: the value grows in place, one UTF-16 unit at a time`, () => {
    const text = `{"__proto__": {"é": [1.5, -0, null, true, {}, []]}, "n": ${2n ** 64n}, "s": "\ufeffa🚀b"}`;
    const [stream, strings] = [new make().stream(), new Set()];
    assert.deepEqual(
      [stream.feed("Here: "), stream.feed(null), stream.value],
      [false, false, undefined],
    );
    let first;
    for (const unit of text.split("")) {
      stream.feed(unit);
      first ??= stream.value;
      strings.add(stream.value?.s);
    }
    assert.equal(stream.value, first);
    assert.deepEqual(first, { ...JSON.parse(text), n: 2n ** 64n });
    assert.deepEqual(stream.snapshot(), first);
    assert.deepEqual([...strings].slice(-3), ["\ufeffa", "\ufeffa🚀", "\ufeffa🚀b"]);
  });
}

test("snapshots share what is whole", () => {
  const stream = new Extractor().stream();
  stream.feed('[{"a": 1}, {"a": "b');
  const before = stream.snapshot();
  stream.feed("c");
  assert.equal(stream.snapshot()[0], before[0]);
  assert.deepEqual([before[1], stream.snapshot()[1]], [{ a: "b" }, { a: "bc" }]);
});

test("a reset is told", () => {
  const stream = new Extractor().stream();
  stream.feed('Perhaps {"a": 1}? ');
  assert.deepEqual([stream.value, stream.reset], [{ a: 1 }, false]);
  stream.feed("</think>\n");
  assert.deepEqual([stream.value, stream.reset], [undefined, true]);
});

test("the end takes a finish reason, keeps the value, and is final", () => {
  const [cut, stopped] = [new Extractor().stream(), new Extractor().stream()];
  cut.feed('["a", "b\ud83d');
  assert.throws(() => cut.finish(), { kind: "truncated", partial: ["a", "b\ufffd"] });
  assert.throws(() => cut.finish(), TruncatedError);
  assert.equal(cut.value[0], "a");
  stopped.feed('["a", 1');
  assert.deepEqual(
    [stopped.finish({ finishReason: "stop" }), stopped.value],
    [
      ["a", 1],
      ["a", 1],
    ],
  );
  assert.throws(() => stopped.feed("]"), /finished/);
  assert.throws(() => new Extractor().stream().feed({}), TypeError);
  assert.throws(() => new Extractor().stream().feed("[".repeat(999)), LimitError);
});

test("streams can take turns, while the memory grows", () => {
  const streams = [new Extractor().stream(), new Extractor().stream()];
  for (const stream of streams) stream.feed('{"s": "');
  for (let n = 0; n < 300; n++) {
    streams[n % 2].feed("ab"[n % 2].repeat(20_000));
    assert.equal(streams[n % 2].value.s.length, 20_000 * ((n >> 1) + 1));
  }
  assert.deepEqual(
    streams.map(({ value }) => /^(a+|b+)$/.exec(value.s)[0][0]),
    ["a", "b"],
  );
});

const Line = z.object({ sku: z.string().toUpperCase(), count: z.int() });

test("items come early, fitted, and by the item's schema", async () => {
  const replies = [
    '{"lines": [{"sku": "a", "count": "1"}, {"SKU": "b", "count": 2}]}',
    "```yaml\nlines:\n  - sku: a\n    count: 1\n  - sku: b\n    count: 2\n```",
  ];
  const lines = [
    { sku: "A", count: 1 },
    { sku: "B", count: 2 },
  ];
  for (const reply of replies) {
    const extractor = new Extractor({ schema: z.object({ lines: z.array(Line) }) });
    const [stream, updates] = [extractor.stream({ items: "lines", itemSchema: Line }), []];
    for await (const update of stream.follow(pieces(reply))) updates.push(update);
    const withItems = updates.filter(({ items }) => items.length > 0);
    assert.deepEqual(
      withItems.map(({ items }) => items),
      [[lines[0]], [lines[1]]],
    );
    assert.equal(withItems[0].done, false);
    assert.deepEqual([updates.at(-1).done, updates.at(-1).value], [true, { lines }]);
  }
});

test("a refused item throws after those before it", () => {
  const stream = new Extractor({ schema: z.array(Line) }).stream({ items: "" });
  stream.feed('[{"sku": "a", "count": 1}, {"sku": "b", "count": "many"}, {"sku"');
  assert.deepEqual(stream.takeItems(), [{ sku: "a", count: 1 }]);
  assert.throws(() => stream.takeItems(), InvalidError);
});

test("follows a ReadableStream of bytes, and cancels it if left early", async () => {
  const seen = [];
  await assert.rejects(async () => {
    const body = new Response('["é", "b').body;
    for await (const { value } of new Extractor().stream().follow(body)) seen.push([...value]);
  }, TruncatedError);
  assert.deepEqual(seen.at(-1), ["é", "b"]);

  for (const hidden of [false, true]) {
    let isCancelled = false;
    const endless = new ReadableStream({
      pull: (controller) => controller.enqueue('["a", '),
      cancel() {
        isCancelled = true;
      },
    });
    // As in a browser that cannot iterate it.
    if (hidden) endless[Symbol.asyncIterator] = undefined;
    for await (const _ of new Extractor().stream().follow(endless)) break;
    assert(isCancelled);
  }
});

test("a refused delta closes the source", async () => {
  let isClosed = false;
  async function* deltas() {
    try {
      for (;;) yield "[";
    } finally {
      isClosed = true;
    }
  }
  await assert.rejects(async () => {
    for await (const _ of new Extractor().stream().follow(deltas()));
  }, LimitError);
  assert(isClosed);
  assert.throws(() => new Extractor().stream().follow(Promise.resolve([])), TypeError);
});

test("a provider's events bring the finish reason", async () => {
  const chunk = (delta, finish_reason) => ({ choices: [{ delta, finish_reason }] });
  const end = async (deltas, options) => {
    let last;
    for await (last of new Extractor({ format: "yaml" }).stream().follow(deltas, options));
    return last.value;
  };
  const text = chunk({ content: "a: one tw" });
  assert.deepEqual(await end([text, chunk({}, "stop")]), { a: "one tw" });
  await assert.rejects(end([text, chunk({}, "length")], "stop"), TruncatedError);
  await assert.rejects(end([text]), TruncatedError);
  await assert.rejects(end(["a: one tw"], { finishReason: "length" }), TruncatedError);
  await assert.rejects(end([chunk({ refusal: "No." }, "stop")]), /the model refused: No/);
  const stream = new Extractor({ format: "yaml" }).stream();
  stream.feed("a: one tw");
  assert.throws(() => stream.finish("length"), TruncatedError);
});
