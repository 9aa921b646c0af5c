/** Extraction, over whichever WebAssembly module the entry point has loaded. */

import type * as lite from "#wasm/lite";
import { expectString, type Span } from "./errors.js";
import { flags, type Options } from "./options.js";
import type { Prepared } from "./schema.js";

export type Engine = Pick<typeof lite, "report">;

/** One use of a repair rule, such as `trailing-comma`, on a slice of the reply. */
export interface Repair {
  rule: string;
  span: Span;
}

/** A value, and how it was come by. */
export interface Report<T = unknown> {
  value: T;
  /** Whether the value is whole, and so validated. Only `partial` lets through one that is not. */
  complete: boolean;
  format: "json" | "yaml";
  /** The slice of the reply that holds the value. */
  span: Span;
  repairs: Repair[];
}

export class BaseExtractor<T> {
  readonly #engine: Engine;
  readonly #flags: number;
  readonly #options: Options;
  readonly #schema: Prepared | undefined;

  constructor(engine: Engine, options: Options, schema?: Prepared) {
    this.#engine = engine;
    this.#flags = flags(options);
    this.#options = options;
    this.#schema = schema;
  }

  /** The data in `text`. */
  extract(text: string, options?: Pick<Options, "finishReason">): T {
    return this.report(text, options).value;
  }

  /** The data in `text`, with its span and every repair. */
  report(text: string, options?: Pick<Options, "finishReason">): Report<T> {
    const finish = options?.finishReason ?? this.#options.finishReason;
    const slot = this.#schema?.slot() ?? 0;
    const report = this.#engine.report(expectString(text, "the reply"), this.#flags, slot, finish);
    const convert = this.#schema?.convert;
    if (convert && report.complete) {
      report.value = this.#options.all ? report.value.map(convert) : convert(report.value);
    }
    return report;
  }
}
