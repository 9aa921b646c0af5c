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

export interface Endings extends Ending {
  /** One for each reply. A reply that has none takes `finishReason`. */
  finishReasons?: Iterable<string | null | undefined> | null | undefined;
}

export const OPTIONS = ["schema", "format", "partial", "strict", "all", "finishReason"];
const ENDING = ["finishReason"];
const NONE = Object.freeze({});

/** `options`, which may have these names alone: one that is passed over could skip validation. */
export function only<T extends object>(names: string[], options: T | null | undefined): Partial<T> {
  if (options == null) return NONE;
  if (typeof options !== "object") {
    const advice = typeof options === "number" ? "; for a list of replies, use extractMany" : "";
    throw new TypeError(`the options must be an object, not a ${typeof options}${advice}`);
  }
  for (const name in options) {
    if (names.includes(name) || options[name] === undefined) continue;
    const isSchema = "~standard" in options || "type" in options || "properties" in options;
    throw new TypeError(
      isSchema && names.includes("schema")
        ? "the schema goes among the options: { schema }"
        : `there is no option ${name} here: the options are ${names.join(", ")}`,
    );
  }
  return options;
}

/** The finish reason that a method was given, bare or as an option. */
export function reasonIn(ending: Ending | string | null | undefined): Ending["finishReason"] {
  return typeof ending === "string" ? ending : only(ENDING, ending).finishReason;
}

/** The options of `extractMany` that are the extractor's, and those that are the batch's. */
export function split<T extends Endings>(options: T | null | undefined): [Partial<T>, Endings] {
  const { finishReasons, ...rest } = only([...OPTIONS, "finishReasons"], options);
  return [rest as Partial<T>, { finishReasons }];
}

const FORMATS = ["auto", "json", "yaml"];
export const PARTIAL = 4;

/** The options as the bits that extract.rs reads. */
export function flags({ format = "auto", partial, strict, all }: Options): number {
  const index = FORMATS.indexOf(format);
  if (index < 0) throw new TypeError(`the format must be auto, json or yaml, not "${format}"`);
  return index | flag(partial, PARTIAL) | flag(strict, 8) | flag(all, 16);
}

function flag(option: unknown, bit: number): number {
  if (option == null || typeof option === "boolean") return option ? bit : 0;
  throw new TypeError("partial, strict and all must be true or false");
}

/** A finish reason as WebAssembly takes it. */
export function finishReason(reason: Ending["finishReason"]): string | undefined {
  return reason == null ? undefined : expectString(reason, "the finish reason");
}
