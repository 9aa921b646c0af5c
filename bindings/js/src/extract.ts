/** `extract` and `Extractor`, with schemas. */

import * as engine from "#wasm/main";
import { BaseExtractor } from "./extractor.js";
import type { Options } from "./options.js";
import { type Infer, prepare, type Schema } from "./schema.js";

export interface ExtractOptions<S extends Schema = Schema> extends Options {
  /** Chooses among candidates, and is what the value is fitted to and validated against. */
  schema?: S | undefined;
}

/** `extract` with its schema compiled and its options set once. */
export class Extractor<S extends Schema = Schema> extends BaseExtractor<Infer<S>> {
  constructor(options: ExtractOptions<S> = {}) {
    super(engine, options, options.schema == null ? undefined : prepare(options.schema));
  }
}

/** The JSON or YAML in a model's reply, repaired, and fitted to the schema if there is one. */
export function extract<S extends Schema>(text: string, options?: ExtractOptions<S>): Infer<S> {
  return new Extractor(options).extract(text);
}
