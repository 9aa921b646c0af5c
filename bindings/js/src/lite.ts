/** Extraction without schemas, for pages that count bytes. */

import * as engine from "#wasm/lite";
import { BaseExtractor } from "./extractor.js";
import { Inbox } from "./inbox.js";
import type { Options } from "./options.js";

export * from "./common.js";
export type { Options as ExtractOptions };

const inbox = new Inbox(engine);

/** `extract` with its options set once. */
export class Extractor extends BaseExtractor<unknown> {
  constructor(options: Options = {}) {
    if ("~standard" in options || ("schema" in options && options.schema != null)) {
      throw new TypeError('"unfray/lite" has no schemas; import from "unfray"');
    }
    super(inbox, options);
  }
}

/** The JSON or YAML in a model's reply, repaired. */
export function extract(text: string, options?: Options): unknown {
  return new Extractor(options).extract(text);
}

/** `extract` for each of `texts`, with an `ExtractError` in the place of each refusal. */
export function extractMany(
  texts: Iterable<string | null | undefined>,
  options?: Options,
): unknown[] {
  return new Extractor(options).extractMany(texts);
}
