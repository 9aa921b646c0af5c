// `node extract.mjs JOB REPLY CLEAN`: checks the answers of unfray and of the job's peer, and prints
// the least CPU time of each in seconds. CLEAN is a file with the reply's value as valid JSON.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { runInNewContext } from "node:vm";
import * as jsYaml from "js-yaml";
import { jsonrepair } from "jsonrepair";
import * as jsonriver from "jsonriver";
import * as unfray from "../../bindings/js/dist/index.js";
import * as lite from "../../bindings/js/dist/lite.js";

const job = process.argv[2];
const [reply, clean] = process.argv.slice(3).map((file) => readFileSync(file, "utf8"));
const deltas = job === "stream" ? reply.match(/[\s\S]{1,4}/gu) : [];
const copies = Array(1000).fill(reply);
/** A peer that needs longer is stopped, and this is given as its time. */
const PATIENCE = 10;

async function* arriving() {
  for (const delta of deltas) yield delta;
}

/** @type {(values: AsyncIterable<unknown>) => Promise<unknown>} */
async function last(values) {
  let kept;
  for await (const value of values) kept = value;
  return kept;
}

function feedAll() {
  const stream = new unfray.Extractor().stream();
  let shown;
  for (const delta of deltas) {
    stream.feed(delta);
    shown = stream.value;
  }
  return shown && stream.finish();
}

const whole = { main: () => unfray.extract(reply), lite: () => lite.extract(reply) };
const repair = () => JSON.parse(jsonrepair(reply));
const yaml = reply.split(/^```.*\n/m)[1];
const CALLS = {
  clean: { ...whole, peer: () => JSON.parse(clean) },
  fenced: { ...whole, peer: () => JSON.parse(clean) },
  broken: { ...whole, peer: repair },
  quotes: { ...whole, peer: repair },
  yaml: { ...whole, peer: () => jsYaml.load(yaml) },
  many: {
    main: () => new unfray.Extractor().extractMany(copies).pop(),
    peer: () => copies.map((copy) => JSON.parse(jsonrepair(copy))).pop(),
  },
  ask: {
    main: async () => (await unfray.ask(() => reply, "Write the plan.", { format: "json" })).value,
    peer: () => JSON.parse(clean),
  },
  stream: {
    feed: feedAll,
    follow: async () => (await last(new unfray.Extractor().stream().follow(arriving()))).value,
    peer: () => last(jsonriver.parse(arriving())),
  },
};

/** @type {(call: () => unknown, count: number) => Promise<number>} */
async function time(call, count) {
  const start = process.cpuUsage();
  for (let n = 0; n < count; n++) {
    const result = call();
    if (result instanceof Promise) await result;
  }
  const { user, system } = process.cpuUsage(start);
  return (user + system) / count / 1e6;
}

/** @type {Record<string, number>} */
const best = {};
const racers = [];
for (const [name, call] of Object.entries(CALLS[job])) {
  try {
    const answer = await runInNewContext("call()", { call }, { timeout: PATIENCE * 1000 });
    assert.deepEqual(answer, JSON.parse(clean), `${name} gave a wrong answer`);
    racers.push([name, call]);
  } catch (error) {
    if (name !== "peer" || error.code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    Object.assign(best, { peer: PATIENCE, stopped: 1 });
  }
}
// They take turns, so that noise hits them alike, and for long enough to be compiled.
for (let turn = 0, spent = 0; turn < 5 || spent < 2; turn++) {
  for (const [name, call] of racers) {
    const count = Math.ceil(0.005 / (best[name] || 1));
    const took = await time(call, count);
    best[name] = Math.min(best[name] || Infinity, took);
    spent += took * count;
  }
}
console.log(JSON.stringify(best));
