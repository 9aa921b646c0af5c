// In a process of its own, as memory that other tests have freed would hide a leak.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { Extractor } from "unfray";
import { getMemory } from "#wasm/main";
import { outcome } from "./support.js";

test("memory stays flat over a million calls, with no turn of the event loop", () => {
  const schema = { properties: { a: { type: "integer" } } };
  const work = (calls) => {
    for (let n = 0; n < calls; n++) {
      const extractor = new Extractor(n % 10 ? {} : { schema });
      if (n % 100 === 1) outcome(() => extractor.extract('{"a": "cut'));
      else if (n % 100 === 2) extractor.report("{a: 1,}");
      else if (n % 100 === 3) {
        const stream = extractor.stream();
        stream.feed("{a: 1}");
        stream.finish();
      } else extractor.extract("{a: '1'}");
    }
  };
  work(1000);
  const before = getMemory().buffer.byteLength;
  work(1_000_000);
  assert.equal(getMemory().buffer.byteLength, before);
});

test("streams that are never finished are freed too", async () => {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  const delta = `["${"a".repeat(10_000)}`;
  const before = getMemory().buffer.byteLength;
  for (let round = 0; round < 30; round++) {
    for (let n = 0; n < 100; n++) new Extractor().stream().feed(delta);
    collect();
    await setImmediate();
  }
  // Kept, they would take 60 MB.
  assert(getMemory().buffer.byteLength - before < 15e6);
});
