import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../scripts/tools.js";

/** The cases of extraction, each with the options to read it with. */
export const CASES = ["json", "yaml"]
  .flatMap((name) => readFileSync(join(ROOT, `tests/cases/${name}.jsonl`), "utf8").split("\n"))
  .filter(Boolean)
  .map((line) => JSON.parse(line))
  .map(({ id, input, schema, format, partial, strict }) => ({
    id,
    input,
    options: { schema, format, partial, strict },
  }));

/** What `call` gives, or what its refusal says. */
export function outcome(call) {
  try {
    return call();
  } catch (error) {
    if (!error.kind) throw error;
    const { kind, message, span, partial } = error;
    return { error: { kind, message, span, partial } };
  }
}

/** Seeded whole numbers below a bound. */
export function random(seed) {
  let state = seed;
  return (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
}
