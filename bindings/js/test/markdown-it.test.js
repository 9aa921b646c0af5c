import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import markdownit from "markdown-it";
import attrs from "markdown-it-attrs";
import footnote from "markdown-it-footnote";
import { transcript } from "unfray";
import unfray from "unfray/markdown-it";

const reply = (response) => transcript.write({ response });

/** `html` without the ways in which two renderers may write the same page. */
function normal(html) {
  return html
    .replace(/<pre( data-line="\d+")><code/g, "<pre><code$1")
    .replace(/<thead.*?>\s*<tr.*?>/g, "<thead><tr>")
    .replace(/<tbody.*?>/g, "<tbody>")
    .replace(/ id="[^"]*"/g, "")
    .replace(
      /<(\w+) ([^>]*)>/g,
      (_, name, rest) => `<${name} ${rest.match(/\S+="[^"]*"/g)?.sort()}>`,
    )
    .replace(/\s*(<|>)\s*/g, "$1");
}

/** The blocks of a page, without the notes around them. */
const blocksOf = (html) =>
  html.match(/<fieldset.*?<\/fieldset>|<div class="ai-container.*?<\/div>/gs) ?? [];

test("every case renders as the core renders it", () => {
  const md = markdownit().use(unfray);
  const file = new URL("../../../tests/cases/transcript.jsonl", import.meta.url);
  for (const { id, input, expect } of readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map(JSON.parse)) {
    const ours = blocksOf(md.render(input));
    const core = blocksOf(transcript.render(input, { fragment: true }));
    assert.equal(ours.length, expect.length, id);
    assert.deepEqual(ours.map(normal), core.map(normal), id);
  }
});

test("a cut on any line of code, a list or a table renders as the core renders it", () => {
  const text = [
    "intro\nmore  \n**and**\n\n```sh\na\n\n*b*\n```\n",
    "3. a\n   b\n4. c\n   - d\n   - e\n\n> q\n> r\n",
    "h | i\n-|-:\na | b\nc | d\n\n    code\n    code\n\n---\n[r]\n\n[r]: /x",
  ].join("\n");
  const interrupted = `${text}\n\n**Interrupt:**\n${text}\n\n**Edit:** x\n${text}`;
  for (let kept = 0; kept < 32; kept++) {
    const options = {
      promptLines: kept,
      responseLines: kept,
      headLines: kept % 5,
      tailLines: kept,
    };
    const notes = transcript.write({ prompt: text, response: text }) + reply(interrupted);
    assert.equal(
      normal(markdownit().use(unfray, options).render(notes)),
      normal(transcript.render(notes, { ...options, fragment: true })),
      `${kept} lines kept`,
    );
  }
});

test("fields use the host's options, plugins and highlighter, and keep their footnotes apart", () => {
  const highlight = (code, language) => `${language}:${code.trim()}`;
  const md = markdownit({ linkify: true, highlight }).use(unfray).use(footnote);
  const note = (text) =>
    reply(`https://a.example [^1] [r]\n\`\`\`py\nif\n\`\`\`\n[^1]: ${text}\n\n[r]: /${text}`);
  const html = md.render(`${note("one")}${note("two")}\n[r]`);
  assert.match(
    html,
    /<a href="https:\/\/a.example">.*href="\/one".*py:if.*>one .*href="\/two".*>two /s,
  );
  const ids = html.match(/ id="[^"]+"/g);
  assert.deepEqual([ids.length, new Set(ids).size], [4, 4]);
  assert.ok(html.endsWith("<p>[r]</p>\n"));
});

test("tags stay balanced where a host's plugin loses some", () => {
  const pieces = ["\n", "\n", "\n\n", "    ", "a", "- ", "1. ", "> ", "[^n]", "[^n]: ", "[^m]: "];
  const md = markdownit().use(footnote).use(unfray, { responseLines: 1 });
  let seed = 7;
  const pick = () => {
    seed = (seed * 48271) % 2147483647;
    return pieces[seed % pieces.length];
  };
  for (let turn = 0; turn < 2000; turn++) {
    const text = Array.from({ length: 12 }, pick).join("");
    const open = [];
    for (const [, closes, name] of md.render(reply(text)).matchAll(/<(\/?)(?!br|hr)(\w+)/g)) {
      if (closes) assert.equal(name, open.pop(), text);
      else open.push(name);
    }
    assert.deepEqual(open, [], text);
  }
});

test("a model gets none of the rights of the document's author", () => {
  const md = markdownit({ html: true }).use(attrs).use(footnote).use(unfray, { abridge: false });
  md.validateLink = () => true;
  const block = reply(
    "<script>a</script>\n\n<b onclick=a> ^[<i>] [a](javascript:a) ![a](//h.example/a)\n\n" +
      '[a](/a){onclick=a style="background:url(//h.example)" href=javascript:a .kept}\n' +
      "![a](a.png){srcset=//h.example/a src=//h.example/b}",
  );
  // An HTML block of the author's runs on to the next blank line.
  const html = md.render(`<div>\n${block}\n<u>[mine](x:y)</u>`);
  const tags = blocksOf(html)[0]
    .split("<template")[0]
    .match(/<[^>]*>/g)
    .join("");
  assert.doesNotMatch(tags, /<(script|b|i)\b|onclick|style|javascript|src(set)?="\/\//);
  assert.match(tags, /<a class="ai-image" href="\/\/h.example\/a">.*class="kept"/);
  assert.ok(html.endsWith('<p><u><a href="x:y">mine</a></u></p>\n'));
  assert.equal(html.match(/<script/), null);

  const asked = markdownit().use(unfray, { remoteImages: true });
  assert.match(asked.render(reply("![a](//h.example/a)")), /<img src="\/\/h.example\/a"/);
});

test("the rest of the document keeps its structure and its lines", () => {
  const md = markdownit().use(unfray);
  const notes =
    "- a\n  :::ai\n  prompt: |\n    :::ai\n    prompt: inner\n  :::\n- b\n\n::: warning\n:::";
  const maps = md.parse(notes, {}).filter(({ type }) => /ai_block|paragraph_open/.test(type));
  assert.deepEqual(
    maps.map(({ map }) => map.join()),
    ["0,1", "1,6", "6,7", "8,10"],
  );
  const html = md.render(notes);
  assert.equal(html.match(/<fieldset|<ul/g).join(), "<ul,<fieldset");
  assert.match(html, /<p>::: warning\n:::<\/p>/);
  assert.match(md.render(reply("a\0b")), /a\ufffdb/);
});

test("an unknown option is refused", () => {
  const message = /no option prompt_lines/;
  assert.throws(() => markdownit().use(unfray, { prompt_lines: 1 }), {
    name: "TypeError",
    message,
  });
});
