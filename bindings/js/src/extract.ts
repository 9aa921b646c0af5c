/** `extract` and `Extractor`, with schemas and providers' responses. */

import * as engine from "#wasm/main";
import { type ExtractError, expectString } from "./errors.js";
import { BaseExtractor } from "./extractor.js";
import { Inbox } from "./inbox.js";
import { type Endings, OPTIONS, type Options, only, split } from "./options.js";
import {
  type Infer,
  type InferPartial,
  prepare,
  type Schema,
  type StandardSchema,
} from "./schema.js";
import type { Stream } from "./stream.js";
import { stringify } from "./values.js";

/** The model's text, or a response of OpenAI, Anthropic, Gemini or Ollama. */
export type Reply = string | object;

export interface ExtractOptions<
  S extends Schema = Schema,
  All extends boolean = boolean,
  Partial extends boolean = boolean,
> extends Options {
  /** Chooses among candidates, and is what the value is fitted to and validated against. */
  schema?: S | undefined;
  all?: All | undefined;
  partial?: Partial | undefined;
}

/** The type that a schema and the options `all` and `partial` give. */
export type Extracted<S, All, Partial> = Listed<
  Infer<S> | (Partial extends true ? InferPartial<S> : never),
  All
>;

type Listed<T, All> = All extends true ? T[] : T;

export interface StreamOptions<Item = unknown> {
  /** The path of a list whose finished items are wanted: `order.lines`, or `""` for the root. */
  items?: string | undefined;
  /** Gives those items their type, and has the last word on them. */
  itemSchema?: StandardSchema<Item> | undefined;
}

const inbox = new Inbox(engine);

function readEvent(stream: unknown, event: object): string | undefined {
  return engine.readEvent(stream as engine.Stream, JSON.stringify(event));
}

/** `extract` with its schema compiled and its options set once. */
export class Extractor<
  S extends Schema = Schema,
  All extends boolean = false,
  Partial extends boolean = false,
> extends BaseExtractor<Extracted<S, All, Partial>, Reply> {
  constructor(options?: ExtractOptions<S, All, Partial>) {
    const known = only(OPTIONS, options);
    super(inbox, known, known.schema == null ? undefined : prepare(known.schema));
  }

  /** A stream for one reply. */
  override stream<Item = unknown>(
    options?: StreamOptions<Item>,
  ): Stream<Extracted<S, All, Partial>, Item> {
    const { items, itemSchema } = only(["items", "itemSchema"], options);
    const convert = itemSchema && prepare(itemSchema).convert;
    if (itemSchema && (!convert || items === undefined)) {
      throw new TypeError("itemSchema must be a Standard Schema, beside the path in items");
    }
    return this.streamWith(items, convert as ((item: unknown) => Item) | undefined, readEvent);
  }

  protected override open(reply: Reply): (string | undefined)[] {
    const isResponse = typeof reply === "object" && reply !== null;
    return isResponse ? engine.readResponse(stringify(reply)) : super.open(reply);
  }
}

/** The JSON or YAML in a model's reply, repaired, and fitted to the schema if there is one. */
export function extract<
  S extends Schema,
  All extends boolean = false,
  Partial extends boolean = false,
>(reply: Reply, options?: ExtractOptions<S, All, Partial>): Extracted<S, All, Partial> {
  return new Extractor(options).extract(reply);
}

/** `extract` for each of `replies`, with an `ExtractError` in the place of each refusal. */
export function extractMany<
  S extends Schema,
  All extends boolean = false,
  Partial extends boolean = false,
>(
  replies: Iterable<Reply | null | undefined>,
  options?: ExtractOptions<S, All, Partial> & Endings,
): (Extracted<S, All, Partial> | ExtractError)[] {
  const [own, endings] = split(options);
  return new Extractor<S, All, Partial>(own).extractMany(replies, endings);
}

/** What the repair rule of this name does, in a few words. */
export function describeRule(rule: string): string | undefined {
  return engine.describeRule(expectString(rule, "the rule"));
}
