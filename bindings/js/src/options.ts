/** What a caller may say about a reply. */

export interface Options {
  /** Look for this notation alone. `auto` finds JSON anywhere, and YAML in a `yaml` fence. */
  format?: "auto" | "json" | "yaml" | undefined;
  /** Return what a truncated reply holds, fitted but not validated, in place of the error. */
  partial?: boolean | undefined;
  /** Turn off every repair and fit. The data is still found among prose. */
  strict?: boolean | undefined;
  /** Return a list of every candidate that satisfies the schema, as for several tool calls. */
  all?: boolean | undefined;
  /** How the reply ended, in the words of any provider: `stop`, `length`, `max_tokens`… */
  finishReason?: string | null | undefined;
}

const FORMATS = ["auto", "json", "yaml"];

/** The options as the bits that extract.rs reads. */
export function flags({ format = "auto", partial, strict, all }: Options): number {
  const index = FORMATS.indexOf(format);
  if (index < 0) throw new TypeError(`the format must be auto, json or yaml, not "${format}"`);
  return index | (partial ? 4 : 0) | (strict ? 8 : 0) | (all ? 16 : 0);
}
