import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { test } from "node:test";
import { Extractor, extract, InvalidError, TruncatedError } from "unfray";
import { z } from "zod";

test("finds and repairs a value", () => {
  assert.deepEqual(extract("Sure! {a: 'b', n: [1, 2,],}"), { a: "b", n: [1, 2] });
});

test("require gives the same module", () => {
  assert.equal(createRequire(import.meta.url)("unfray").extract, extract);
});

test("integers past 2^53 are BigInts", () => {
  assert.deepEqual(extract("[9007199254740991, -9007199254740992, 1e21]"), [
    9007199254740991,
    -9007199254740992n,
    1e21,
  ]);
});

test("spans index the string", () => {
  const text = "🚀 é {a: 1}";
  const { span, repairs } = new Extractor().report(text);
  assert.deepEqual([text.slice(...span), text.slice(...repairs[0].span)], ["{a: 1}", "a"]);
});

test("errors are typed", () => {
  assert.throws(() => extract('{"a": "b'), TruncatedError);
  assert.throws(() => extract('{"a": "b'), { kind: "truncated", partial: { a: "b" } });
});

test("a schema fits and validates", () => {
  const schema = z.object({ n: z.int() });
  assert.deepEqual(extract('{"N": "1"}', { schema }), { n: 1 });
  assert.throws(() => extract('{"n": 1.5}', { schema }), InvalidError);
  assert.throws(() => extract("{}", { schema: { type: "thing" } }), TypeError);
});
