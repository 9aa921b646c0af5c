// `node transcript.mjs FILE`: the least time of each JavaScript reader and renderer on FILE, in
// seconds, and how many blocks each of ours found.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { race } from "./race.mjs";

const require = createRequire(new URL("../../bindings/js/package.json", import.meta.url));
const markdownit = require("markdown-it");
const { transcript } = require("unfray");

const markdown = readFileSync(process.argv[2], "utf8");
const plain = markdownit();
const extended = markdownit().use(require("unfray/markdown-it").default, { highlight: false });
const plugin = () => extended.render(markdown);
const render = () => transcript.render(markdown, { fragment: true, highlight: false });
const parse = () => transcript.parse(markdown);

// markdown-it's result is a rope, which whoever uses it has to flatten.
const renderers = {
  peerRender: () => plain.render(markdown).includes("\0"),
  plugin: () => plugin().includes("\0"),
  render: () => render().includes("\0"),
};
const readers = { peerParse: () => plain.parse(markdown, {}), parse };
const shown = [plugin, render].map((html) => html().split("<fieldset").length - 1);
const blocks = [...shown, parse().length];
console.log(JSON.stringify({ ...race(renderers, 4), ...race(readers, 1), blocks }));
