/** Extraction without schemas, for pages that count bytes. */

import * as engine from "#wasm/lite";
import { BaseExtractor } from "./extractor.js";
import { Inbox } from "./inbox.js";
import { type Endings, OPTIONS, type Options, only, split } from "./options.js";

export * from "./common.js";
export type { Options as ExtractOptions };

const inbox = new Inbox(engine);

/** `extract` with its options set once. */
export class Extractor extends BaseExtractor<unknown> {
  constructor(options?: Options) {
    const known = only(OPTIONS, options);
    if ("schema" in known && known.schema != null) {
      throw new TypeError('"unfray/lite" has no schemas; import from "unfray"');
    }
    super(inbox, known);
  }
}

/** The JSON or YAML in a model's reply, repaired. */
export function extract(text: string, options?: Options): unknown {
  return new Extractor(options).extract(text);
}

/** `extract` for each of `texts`, with an `ExtractError` in the place of each refusal. */
export function extractMany(
  texts: Iterable<string | null | undefined>,
  options?: Options & Endings,
): unknown[] {
  const [own, endings] = split(options);
  return new Extractor(own).extractMany(texts, endings);
}
