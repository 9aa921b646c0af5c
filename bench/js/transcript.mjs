// `node transcript.mjs FILE`: the least time of each JavaScript renderer on FILE, in seconds, and
// how many blocks each of ours showed.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const require = createRequire(new URL("../../bindings/js/package.json", import.meta.url));
const markdownit = require("markdown-it");
const { transcript } = require("unfray");

const markdown = readFileSync(process.argv[2], "utf8");
const plain = markdownit();
const extended = markdownit().use(require("unfray/markdown-it").default, { highlight: false });
const renderers = Object.entries({
  plain: () => plain.render(markdown),
  plugin: () => extended.render(markdown),
  wasm: () => transcript.render(markdown, { fragment: true, highlight: false }),
});

/** @type {Record<string, number>} */
const times = {};
// They take turns, so that noise hits them alike, and for long enough to be compiled.
for (let turn = 0, end = performance.now() + 3000; turn < 20 || performance.now() < end; turn++) {
  for (const [name, render] of renderers) {
    const [start, usage] = [performance.now(), process.cpuUsage()];
    // markdown-it's result is a rope, which whoever uses it has to flatten.
    render().includes("\0");
    const wall = (performance.now() - start) / 1e3;
    const { user, system } = process.cpuUsage(usage);
    // Wall time counts other programs, and CPU time the collector's threads. Take the lesser.
    times[name] = Math.min(times[name] ?? Infinity, wall, (user + system) / 1e6 || wall);
  }
}
const blocks = renderers.slice(1).map(([, render]) => render().split("<fieldset").length - 1);
console.log(JSON.stringify({ ...times, blocks }));
