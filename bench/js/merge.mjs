// `node merge.mjs FILE`: times the merging of each `[text, chunks]` that FILE lists, and
// `JSON.parse` on the first text.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { merge } from "../../bindings/js/dist/index.js";
import { race } from "./race.mjs";

/** @type {[string, string[]][]} */
const replies = JSON.parse(readFileSync(process.argv[2], "utf8"));
for (const [text, chunks] of replies) assert.ok(merge(chunks).text === text, "a wrong answer");

const calls = replies.map(([, chunks], index) => [index, () => merge(chunks).text]);
const peer = () => JSON.parse(replies[0][0]);
const { theirs, ...ours } = race({ ...Object.fromEntries(calls), theirs: peer }, 2);
console.log(JSON.stringify([Object.values(ours), theirs]));
