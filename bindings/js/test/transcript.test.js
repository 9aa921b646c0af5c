import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { NotFoundError, transcript } from "unfray";

function cases(name) {
  const text = readFileSync(new URL(`../../../tests/cases/${name}`, import.meta.url), "utf8");
  return text.trim().split("\n").map(JSON.parse);
}

test("reads every case", () => {
  for (const { id, input, expect } of cases("transcript.jsonl")) {
    const found = transcript
      .parse(input)
      .map(({ versions }) => (versions ? { versions } : { error: true }));
    assert.deepEqual(found, expect, id);
  }
});

test("abridges every case", () => {
  for (const { id, input, field, expect } of cases("abridge.jsonl")) {
    assert.equal(transcript.abridge(input, field), expect, id);
  }
});

test("each limit is an option", () => {
  const limits = { headLines: 1, tailLines: 2, interruptLines: 0 };
  assert.equal(
    transcript.abridge("a\nb\nc\nd\n**Interrupt:**\ne\nf", "response", limits),
    "a\n*... (1 lines)*\nc\nd\n**Interrupt:**\n*... (2 more lines)*",
  );
  const long = "a\n".repeat(20);
  assert.equal(transcript.abridge(long, "prompt", { promptLines: null }), long);
  assert.throws(() => transcript.abridge(long, "prompt", { tailLines: -1 }), /tailLines must be/);
  assert.throws(() => transcript.abridge(long, "model"), TypeError);
  assert.throws(() => transcript.parse(undefined), /markdown must be a string/);
});

test("each option of render takes effect", () => {
  const response = "![x](https://h.example/x)\n```py\nif\n```";
  const block = transcript.write({ prompt: "a\n".repeat(11), response });
  for (const [options, mark, byDefault] of [
    [{ fragment: true }, "<!doctype html>", true],
    [{ title: "<T>" }, "<title>&lt;T&gt;", false],
    [{ abridge: false }, "<details", true],
    [{ responseLines: 1 }, "(3 lines above)", false],
    [{ highlight: false }, '<span class="ai-keyword">', true],
    [{ remoteImages: true }, "<img", false],
  ]) {
    assert.equal(transcript.render(block).includes(mark), byDefault, mark);
    assert.equal(transcript.render(block, options).includes(mark), !byDefault, mark);
  }
});

test("what is written comes back", () => {
  const first = { prompt: " :::\r\n", model: "no", response: "response: |\n:::\n🚀" };
  const notes = transcript.addVersion(transcript.append("```\nopen", first), 5, {
    prompt: "again",
  });
  const versions = [first, { prompt: "again", model: "", response: "" }];
  assert.deepEqual(transcript.parse(notes), [{ line: 5, versions }]);
  assert.throws(() => transcript.addVersion(notes, 1, first), NotFoundError);
  assert.throws(() => transcript.write({ reply: "lost" }), /no field reply/);
});

test("a wrong argument is named", () => {
  for (const [call, message] of [
    [() => transcript.write("a", "m", "b"), /^version must be an object/],
    [() => transcript.append("", ["a"]), /^version must be an object/],
    [() => transcript.write({ prompt: "a", response: null }), /^version.response must be a string/],
    [() => transcript.addVersion("", 1, { model: 4 }), /^version.model must be a string/],
    [() => transcript.addVersion("", -1, {}), /^line must be/],
    [() => transcript.addVersion("", 1.5, {}), /^line must be/],
  ]) {
    assert.throws(call, { name: "TypeError", message });
  }
  assert.equal(
    transcript.write({ prompt: "a", model: undefined }),
    transcript.write({ prompt: "a" }),
  );
});

test("an unknown option and too long a document are refused", () => {
  assert.throws(() => transcript.render("", { prompt_lines: 1 }), /no option prompt_lines/);
  assert.throws(() => transcript.render("a".repeat(2 ** 24 + 1)), { kind: "limit" });
});
