/** What a caller may say about a reply. */

import { expectString } from "./errors.js";

export interface Ending {
  /** How the reply ended, in the words of any provider: `stop`, `length`, `max_tokens`… */
  finishReason?: string | null | undefined;
}

export interface Options extends Ending {
  /** Look for this notation alone. `auto` finds JSON anywhere, and YAML in a `yaml` fence. */
  format?: "auto" | "json" | "yaml" | undefined;
  /** Return what a truncated reply holds, fitted but not validated, in place of the error. */
  partial?: boolean | undefined;
  /** Turn off every repair and fit. The data is still found among prose. */
  strict?: boolean | undefined;
  /** Return a list of every candidate that satisfies the schema, as for several tool calls. */
  all?: boolean | undefined;
}

const FORMATS = ["auto", "json", "yaml"];
export const PARTIAL = 4;

/** The options as the bits that extract.rs reads. */
export function flags({ format = "auto", partial, strict, all }: Options): number {
  const index = FORMATS.indexOf(format);
  if (index < 0) throw new TypeError(`the format must be auto, json or yaml, not "${format}"`);
  return index | (partial ? PARTIAL : 0) | (strict ? 8 : 0) | (all ? 16 : 0);
}

/** A finish reason as WebAssembly takes it. */
export function finishReason(reason: Ending["finishReason"]): string | undefined {
  return reason == null ? undefined : expectString(reason, "the finish reason");
}
