import assert from "node:assert/strict";
import { test } from "node:test";
import * as main from "unfray";
import * as lite from "unfray/lite";
import * as v from "valibot";
import { z } from "zod";
import { CASES, outcome, random } from "./support.js";

const { Extractor, extract, extractMany, ExtractError, InvalidError, TruncatedError } = main;

for (const [name, { Extractor, extract }] of Object.entries({ main, lite })) {
  test(`${name}: integers past 2^53 are BigInts`, () => {
    const text =
      '[9007199254740991, -9007199254740992, 1e21, "9007199254740993", 1.0000000000000000]';
    const wanted = [9007199254740991, -9007199254740992n, 1e21, "9007199254740993", 1];
    assert.deepEqual(extract(text), wanted);
    assert.deepEqual(new Extractor().report(text).value, wanted);
    assert.deepEqual(extract(`{n: ${10n ** 40n}, s: "\\\\", t: "\\udc0012"}`), {
      n: 10n ** 40n,
      s: "\\",
      t: "\ufffd12",
    });
    assert.throws(() => extract(`[${2n ** 64n}, "a`), { partial: [2n ** 64n, "a"] });
  });

  test(`${name}: __proto__ is an ordinary key`, () => {
    for (const text of ['{"__proto__": {"a": 1}}', "{__proto__: {a: 12345678901234567890}}"]) {
      const value = extract(text);
      assert.deepEqual([Object.keys(value), value.a], [["__proto__"], undefined]);
      assert.equal(Object.getPrototypeOf(value), Object.prototype);
    }
  });

  test(`${name}: spans index the string`, () => {
    const text = `${"🚀 é \ud83d ".repeat(99)}{"東京": 1, 名前: 2} 🚀`;
    const { span, repairs } = new Extractor().report(text);
    assert.equal(text.slice(...span), '{"東京": 1, 名前: 2}');
    assert.equal(text.slice(...repairs[0].span), "名前");
    const cut = '🚀 {"a": "é';
    assert.equal(outcome(() => extract(cut)).error.span[1], cut.length);
  });

  test(`${name}: a lone surrogate becomes U+FFFD, and a byte order mark is text`, () => {
    assert.deepEqual(extract('\udc00 ["a\ud83d", "\ufeffb"] \ud83d'), ["a\ufffd", "\ufeffb"]);
    assert.deepEqual(extract('\ufeff🚀 {"a": "🚀"} 🚀'), { a: "🚀" });
  });

  test(`${name}: errors are typed, and the module works on after a limit`, () => {
    assert.throws(() => extract('{"a": "b'), TruncatedError);
    assert.throws(() => extract('{"a": "b'), { kind: "truncated", partial: { a: "b" } });
    assert.throws(() => extract(""), main.NotFoundError);
    assert.throws(() => extract("[".repeat(100_000)), main.LimitError);
    assert.equal(extract(`${"[".repeat(256)}1${"]".repeat(256)}`).flat(256)[0], 1);
  });

  test(`${name}: slips are TypeErrors`, () => {
    for (const reply of [null, undefined, 1, {}]) assert.throws(() => extract(reply), TypeError);
    assert.throws(() => extract("{}", { format: "xml" }), /auto, json or yaml/);
    assert.throws(() => extract("{}", { finishReason: 1 }), /finish reason must be a string/);
    assert.throws(() => extract("{}", z.object({})), TypeError);
    assert.throws(() => extract("{}", { shema: {} }), /TypeError: there is no option shema/);
    assert.throws(() => ["{}"].map(extract), /TypeError.*use extractMany/);
    assert.deepEqual(extract("{}", null), {});
  });

  test(`${name}: a number that would be Infinity is refused`, () => {
    for (const number of ["1e999", "-1.8E+308", `${"9".repeat(400)}.0`]) {
      for (const reply of [`{"p": ${number}}`, `{p: [${number}]}`]) {
        assert.throws(() => extract(reply), { kind: "limit", message: /too large/ });
        assert.throws(() => new Extractor().report(reply), main.LimitError);
      }
    }
    assert.deepEqual(extract("[1.7e308, 0.001e310, 1e-100]"), [1.7e308, 1e307, 1e-100]);
  });
}

test("lite refuses a schema, and otherwise reads as the main entry does", () => {
  assert.throws(() => lite.extract("{}", { schema: {} }), /has no schemas/);
  for (const { input, options } of CASES) {
    const read = ({ Extractor }) =>
      outcome(() => new Extractor({ ...options, schema: undefined }).report(input));
    assert.deepEqual(read(lite), read(main));
  }
});

test("a value parsed from the caller's own string is the report's value", () => {
  const pick = random(1);
  const bits = [
    ..."{}[]\"',:\\ \n\t\f\v0-+.eEu/\u00a0\u2028\u007f🚀",
    "...",
    "null",
    "-0",
    "\ud83d",
  ];
  for (const { input, options } of CASES) {
    const extractor = new Extractor({ ...options, strict: pick(4) === 0, all: pick(8) === 0 });
    for (let turn = 0; turn < 60; turn++) {
      const at = pick(input.length);
      const bit = turn === 0 ? "" : bits[pick(bits.length)];
      const text = input.slice(0, at) + bit + input.slice(at + (turn && pick(2)));
      const wanted = outcome(() => extractor.report(text).value);
      assert.deepEqual(
        outcome(() => extractor.extract(text)),
        wanted,
        text,
      );
    }
  }
});

test("a reply past the size limit is refused", () => {
  assert.throws(() => extract(" ".repeat(2 ** 28 + 1)), { kind: "limit", message: /256 MiB/ });
});

test("a JSON Schema fits and validates, also after it is changed", () => {
  const schema = { type: "object", properties: { n: { const: 2n ** 64n + 1n } } };
  assert.deepEqual(extract('{"N": 18446744073709551617}', { schema }), { n: 2n ** 64n + 1n });
  schema.properties.n.const += 1n;
  assert.throws(() => extract('{"n": 18446744073709551617}', { schema }), InvalidError);
  assert.throws(() => extract("{}", { schema: { type: "thing" } }), TypeError);
  assert.throws(() => extract("{}", { schema: z.object }), TypeError);
});

test("an extractor outlives its place among the compiled schemas", () => {
  const first = new Extractor({ schema: { items: { const: -1 } } });
  for (let n = 0; n < 2500; n++) {
    assert.deepEqual(extract(`[${n}, ${n}]`, { schema: { items: { const: n } } }), [n, n]);
  }
  assert.deepEqual(first.extract("[-1, -1]"), [-1, -1]);
  assert.throws(() => first.extract("[1, 1]"), InvalidError);
});

test("a zod schema chooses and fits, and then has the last word", () => {
  const schema = z.object({
    n: z.int().refine((n) => n % 2 === 0, "must be even"),
    day: z.iso.date().transform((text) => new Date(text)),
    note: z.string().default("none"),
  });
  const text = '{"N": "2", "day": "2027-01-02"} and {"other": 1}';
  const wanted = { n: 2, day: new Date("2027-01-02"), note: "none" };
  assert.deepEqual(extract(text, { schema }), wanted);
  assert.deepEqual(extract(text, { schema, all: true }), [wanted]);
  assert.deepEqual(extract(text, { schema, partial: true }), wanted);
  assert.deepEqual(extract('{"n": "2", "day": "20', { schema, partial: true }), {
    n: 2,
    day: "20",
  });
  assert.throws(() => extract(text.replace("2", "3"), { schema }), {
    kind: "invalid",
    message: "at $.n: must be even",
  });
  const waits = z.object({}).refine(async () => true);
  assert.throws(() => extract("{a: 1}", { schema: waits }), /asynchronously/);
});

test("what zod accepts is accepted, and what it refuses is refused", () => {
  const cases = [
    [z.string().trim().toLowerCase().email(), " Ada@Example.com ", "ada"],
    [z.string().trim().max(3).optional(), " abc ", "abcd"],
    [z.string().regex(/^[a-f]+$/i), "aBc", "xyz"],
    [z.enum(["a"]).catch("a"), "b"],
    [z.preprocess((text) => text.length, z.number().max(3)), "abc", "abcd"],
    [z.coerce.date(), "2027-01-02", "soon"],
    [z.url(), "https://example.com/é", "nowhere"],
    [z.emoji(), "🚀", "a"],
    [z.uuid(), "123e4567-e89b-42d3-a456-426614174000", "123"],
    [z.iso.datetime(), "2027-01-02T03:04:05Z", "2027"],
    [z.iso.datetime({ local: true }), "2027-01-02T03:04", "2027"],
    [z.iso.duration(), "P1DT2H", "long"],
    [z.number().multipleOf(0.1), 0.3, 0.35],
    [z.record(z.string(), z.tuple([z.int(), z.null()])), { a: [1, null] }, { a: [1, 2] }],
  ];
  for (const [part, good, bad] of cases) {
    const schema = z.object({ it: part });
    const read = (it) => extract(JSON.stringify({ it }), { schema });
    assert.deepEqual(read(good), schema.parse({ it: good }));
    if (bad) assert.throws(() => read(bad), InvalidError);
  }
});

test("a Standard Schema without a JSON Schema validates", () => {
  const schema = v.object({ tags: v.array(v.string()) });
  assert.deepEqual(extract("{tags: ['a',]}", { schema }), { tags: ["a"] });
  assert.throws(() => extract("{tags: [1]}", { schema }), { message: /^at \$\.tags\[0\]: / });
});

test("a provider's response gives the text and the finish reason", () => {
  const chat = (message, reason) => ({ choices: [{ message, finish_reason: reason }] });
  assert.deepEqual(extract(chat({ content: "{n: 1" }, "stop")), { n: 1 });
  assert.throws(() => extract(chat({ content: "{n: 1" }, "length")), TruncatedError);
  assert.throws(() => extract(chat({ refusal: "No." }, "stop")), { message: /refused: No\./ });
  const call = { type: "tool_use", input: { n: 2 } };
  assert.deepEqual(extract({ type: "message", content: [call], stop_reason: "tool_use" }), {
    n: 2,
  });
  assert.throws(() => extract(Promise.resolve("{}")), TypeError);
});

test("extractMany puts errors in place", () => {
  const results = extractMany(new Set(["{n: '1'}", "{n: x}", null]), {
    schema: z.object({ n: z.int() }),
  });
  assert.deepEqual(results[0], { n: 1 });
  assert(results.slice(1).every((result) => result instanceof ExtractError));
  assert.throws(() => extractMany("[1]"), TypeError);
  assert.equal(new Extractor().reportMany(["{n: 1}"])[0].repairs[0].rule, "bare-key");
});

test("a repeated key is compared by its exact value", () => {
  const read = (one, other) => outcome(() => lite.extract(`{"n": ${one}, "n": ${other}}`));
  for (const pair of [
    ["1.50", "15e-1"],
    ["0", "-0.0e9"],
    ["1200", "0.012E+5"],
  ]) {
    assert.deepEqual(read(...pair), { n: Number(pair[0]) });
  }
  for (const pair of [
    ["9007199254740993", "9007199254740992.0"],
    ["1e400", "1e401"],
    ["1.0", "-1"],
  ]) {
    assert.equal(read(...pair).error.kind, "invalid");
  }
});

test("an option in the wrong place is never passed over", () => {
  const extractor = new Extractor();
  const schema = z.object({ a: z.number() });
  for (const call of [
    () => extract("{}", { finish_reason: "length" }),
    () => extract("{}", { schema: { a: z.number() } }),
    () => extract("{}", { schema: { type: "array", items: v.string() } }),
    () => extract("{}", { schema: { a: Number } }),
    () => extract("{}", { schema: [schema] }),
    () => extractMany(["{}"], { shema: schema }),
    () => extractor.extract("{}", { schema }),
    () => extractor.report("{}", { partial: true }),
    () => extractor.extractMany(["{}"], { schema }),
    () => extractor.extractMany(["{}"], { finishReasons: [] }),
    () => extractor.stream({ item: "a" }),
    () => extractor.stream("a"),
    () => extractor.stream({ itemSchema: schema }),
    () => extractor.stream().finish({ finish_reason: "length" }),
    () => extractor.stream().follow([], { items: "a" }),
    () => new Extractor({ schema }).stream({ items: "b" }),
  ]) {
    assert.throws(call, TypeError, String(call));
  }
  const list = { type: "array", items: z.toJSONSchema(schema) };
  assert.deepEqual(extract("[{a: '1'}]", { schema: list }), [{ a: 1 }]);
});

test("a response's finish reason wins, then the call's, then the extractor's", () => {
  const message = { role: "assistant", content: "[1, 2" };
  const cut = { choices: [{ message, finish_reason: "length" }] };
  const replies = [cut, cut.choices[0], message, "[1, 2", "[1, 2"];
  const finishReasons = ["stop", "stop", "stop", "length", null];
  for (const results of [
    extractMany(replies, { finishReason: "stop", finishReasons }),
    new Extractor({ finishReason: "length" }).extractMany(replies, {
      finishReason: "stop",
      finishReasons,
    }),
  ]) {
    const kinds = results.map((result) => result.kind ?? "whole");
    assert.deepEqual(kinds, ["truncated", "truncated", "whole", "truncated", "whole"]);
  }
  assert.throws(() => new Extractor().extract(cut, "stop"), TruncatedError);
});

test("neither a stray item nor a transform that throws loses a batch", () => {
  const url = (text) => new URL(text).host;
  for (const schema of [
    z.array(z.string().transform(url)),
    v.array(v.pipe(v.string(), v.transform(url))),
  ]) {
    const [stray, thrown, last] = extractMany([{ n: 1 }, '["?"]', '["http://a"]'], { schema });
    assert.deepEqual([stray.kind, thrown.kind, last], ["invalid", "invalid", ["a"]]);
    assert.equal(thrown.cause.code, "ERR_INVALID_URL");
  }
});
