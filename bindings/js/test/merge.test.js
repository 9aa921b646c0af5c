import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Merger, merge, openAtEnd, TruncatedError } from "unfray";
import { z } from "zod";

const lines = readFileSync(new URL("../../../tests/cases/merge.jsonl", import.meta.url), "utf8");

test("merges every case, whole and streamed", () => {
  for (const { id, chunks, format, expect } of lines.trim().split("\n").map(JSON.parse)) {
    const merged = merge(chunks, { format });
    if (format === "json") assert.deepEqual(merged.value, JSON.parse(expect), id);
    else assert.equal(merged.text, expect, id);

    const merger = new Merger({ format });
    let shown = "";
    for (const chunk of chunks) {
      for (const delta of chunk) shown = merger.feed(delta).apply(shown);
      shown = merger.endChunk().apply(shown);
      assert.equal(merger.text, shown, id);
    }
    const [last, streamed] = merger.finish();
    assert.equal(last.apply(shown), merged.text, id);
    assert.deepEqual(streamed, merged, id);
  }
});

test("offsets and sizes index the string", () => {
  const merged = merge(['🎉\n```json\n["🎉", "größ', null, '"größer", ["é'], { format: "json" });
  assert.equal(merged.text, '["🎉", "größer", ["é');
  assert.deepEqual(merged.chunkSizes, [23, 0, 13]);
  assert.deepEqual([merged.seams[0].chunk, merged.seams[0].offset], [2, 12]);
  assert.deepEqual(merged.open.at(-1), { kind: "json-string", offset: 18 });
  assert.deepEqual(openAtEnd(merged.text).at(-1), merged.open.at(-1));
});

test("a delta may end in the middle of a character", () => {
  const merger = new Merger();
  for (const unit of "a🎉b".split("")) merger.feed(unit);
  assert.equal(merger.finish()[1].text, "a🎉b");
});

test("the value is validated, and the text outlives a refusal", () => {
  const schema = z.array(z.object({ age: z.number() }));
  const chunks = ['[{"age": "90"}, {"a', '{"age": 7}]'];
  assert.deepEqual(merge(chunks, { schema }).value, [{ age: 90 }, { age: 7 }]);
  const merger = new Merger({ schema });
  merger.push(chunks[0]);
  for (const cut of [merge([chunks[0]], { schema }), merger.finish()[1]]) {
    assert.throws(() => cut.value, TruncatedError);
    assert.equal(JSON.parse(JSON.stringify(cut)).text, chunks[0]);
  }
});

test("takes provider responses and finish reasons", () => {
  const cut = { choices: [{ message: { content: "One." }, finish_reason: "length" }] };
  const rest = { choices: [{ message: { content: " Two." }, finish_reason: "stop" }] };
  const { text, complete, chunkSizes } = merge([cut, rest]);
  assert.deepEqual([text, complete, chunkSizes], ["One. Two.", true, [4, 5]]);
  assert.equal(merge([cut, undefined]).complete, false);
  assert.equal(merge(["One."], { finishReason: "max_tokens" }).complete, false);
});

test("names wrong use", () => {
  assert.throws(() => merge("text"), /not one string/);
  assert.throws(() => merge([1]), /must be a string/);
  assert.throws(() => merge([{}]), /response of OpenAI/);
  assert.throws(() => merge([], { format: "md" }), /markdown/);
  const merger = new Merger();
  merger.finish();
  assert.throws(() => merger.feed("more"), /finished/);
});

test("an option that is not known is refused", () => {
  assert.throws(() => merge(["[1"], "json"), /options must be an object/);
  assert.throws(() => merge(["[1"], { finish_reason: "length" }), /no option finish_reason/);
});
