/** Joining a reply that was cut at the token limit with its continuations. */

import * as engine from "#wasm/main";
import { expectString } from "./errors.js";
import { Halves } from "./halves.js";
import { only, reasonIn } from "./options.js";
import { type Infer, type Prepared, prepare, type Schema } from "./schema.js";
import { stringify } from "./values.js";

export type MergeFormat = "auto" | "markdown" | "json" | "csv" | "yaml" | "text";

/** The model's text, or a response of OpenAI, Anthropic, Gemini or Ollama. A missing one is empty. */
export type Chunk = string | object | null | undefined;

export interface MergeOptions<S extends Schema = Schema> {
  /** With `json`, `csv` or `yaml` the text is the data alone; otherwise it is the whole reply. */
  format?: MergeFormat | undefined;
  /** What `value` is fitted to and validated against. */
  schema?: S | undefined;
  /** How the last chunk ended, in the words of any provider. */
  finishReason?: string | null | undefined;
}

/** The place where one chunk meets the text before it. */
export interface Seam {
  /** The index of the chunk that starts here. */
  chunk: number;
  /** The index in the merged text at which that chunk's part starts. */
  offset: number;
  /** The rule that settled the join: the last of `rules`, or `plain`. */
  rule: string;
  /** Every rule that changed something, in order. */
  rules: string[];
  /** What was taken off the end of the text, followed by what was dropped from the chunk. */
  removed: string;
  /** The separator that was put in, followed by any closing fence that was rewritten. */
  inserted: string;
  /** Whether the seam has another likely reading, so that the text may be wrong here. */
  doubtful: boolean;
}

/** Something that has begun and not ended, such as a `code-block` or a `json-array`. */
export interface Open {
  kind: string;
  offset: number;
}

/** A merged reply. */
export interface Merged<T = unknown> {
  /** The data alone if a data format was asked for, or else the whole reply. */
  text: string;
  /** The whole reply, with any fence and prose around the data. */
  reply: string;
  format: Exclude<MergeFormat, "auto">;
  /** Whether the text is there and nothing shows it to be unfinished. */
  complete: boolean;
  /** What is unfinished at the end of the text, outermost first. */
  open: Open[];
  chunkSizes: number[];
  seams: Seam[];
  /** The JSON or YAML value, repaired and validated. Reading it throws as `extract` does. */
  readonly value: T;
}

/** A change to the text that was shown: remove `takeBack` from its end, then add `append`. */
export class Edit {
  readonly takeBack: string;
  readonly append: string;

  constructor([takeBack = "", append = ""]: string[]) {
    this.takeBack = takeBack;
    this.append = append;
  }

  /** `shown`, the result of all earlier edits, with this one made. */
  apply(shown: string): string {
    return (this.takeBack ? shown.slice(0, -this.takeBack.length) : shown) + this.append;
  }
}

function isResponse(chunk: Chunk): chunk is object {
  return typeof chunk === "object" && chunk !== null;
}

function encode(chunk: Chunk): string {
  return isResponse(chunk) ? stringify(chunk) : expectString(chunk ?? "", "a chunk");
}

const encoder = new TextEncoder();

/** A string would be copied into the module a character at a time. */
function toBytes(text: string): Uint8Array {
  return encoder.encode(text);
}

/** What `read` takes out of `outcome`, which is then freed. */
function consume<T>(outcome: engine.Outcome, read: (outcome: engine.Outcome) => T): T {
  try {
    return read(outcome);
  } finally {
    outcome.free();
  }
}

function readValue(outcome: engine.Outcome, schema: Prepared | undefined): unknown {
  const value = outcome.value(schema?.slot() ?? 0);
  return schema?.convert ? schema.convert(value) : value;
}

function readMerged<T>(outcome: engine.Outcome, getValue: () => unknown): Merged<T> {
  const { span, ...fields } = outcome.fields();
  const reply: string = outcome.reply();
  let known: [unknown] | undefined;
  const get = () => {
    known ??= [getValue()];
    return known[0];
  };
  // Not enumerable, so that logging or copying a result never throws.
  return Object.defineProperty({ text: reply.slice(...span), reply, ...fields }, "value", { get });
}

/** Joins a cut reply with its continuations, given in order. */
export function merge<S extends Schema>(
  chunks: Iterable<Chunk>,
  options?: MergeOptions<S>,
): Merged<Infer<S>> {
  const names = ["format", "schema", "finishReason"];
  const { format = "auto", schema, finishReason } = only(names, options);
  if (typeof chunks === "string") throw new TypeError("chunks must be a list, not one string");
  const list = [...chunks];
  const [texts, marks] = [list.map(encode), Uint8Array.from(list, (it) => Number(isResponse(it)))];
  const prepared = schema == null ? undefined : prepare(schema);
  expectString(format, "the format");
  const run = () => engine.merge(texts.map(toBytes), marks, format, finishReason);
  // Merging again for the value costs less than building it, and nothing stays in WebAssembly.
  const getValue = () => consume(run(), (outcome) => readValue(outcome, prepared));
  return consume(run(), (outcome) => readMerged(outcome, getValue));
}

/** What is unfinished at the end of `text`, outermost first. Empty if the text looks whole. */
export function openAtEnd(text: string, options?: Pick<MergeOptions, "format">): Open[] {
  const { format = "auto" } = only(["format"], options);
  return engine.openAtEnd(expectString(text, "the text"), expectString(format, "the format"));
}

/** Merges chunks, or their deltas, as they arrive. Each call gives the `Edit` to show. */
export class Merger<S extends Schema = Schema> {
  #core: engine.Merger | undefined;
  readonly #schema: Prepared | undefined;
  #halves = new Halves();

  constructor(options?: Omit<MergeOptions<S>, "finishReason">) {
    const { format = "auto", schema } = only(["format", "schema"], options);
    this.#schema = schema == null ? undefined : prepare(schema);
    this.#core = new engine.Merger(expectString(format, "the format"));
  }

  /** Adds a whole chunk, or the last delta of the chunk in progress. */
  push(chunk: Chunk): Edit {
    const text = isResponse(chunk) ? encode(chunk) : this.#halves.rest + encode(chunk);
    this.#halves = new Halves();
    return new Edit(this.#live.push(text, isResponse(chunk)));
  }

  /** Adds a delta to the chunk in progress. */
  feed(delta: string | null | undefined): Edit {
    return new Edit(this.#live.feed(this.#halves.join(expectString(delta ?? "", "a delta"))));
  }

  /** Ends the chunk in progress: the next delta starts a continuation. */
  endChunk(): Edit {
    return this.push("");
  }

  /** The text that the edits so far add up to. */
  get text(): string {
    return this.#live.text();
  }

  /** The whole reply so far: what to show the model when asking it to go on. */
  get reply(): string {
    return this.#live.reply();
  }

  /** What is unfinished at the end of `reply`, outermost first. */
  get open(): Open[] {
    return this.#live.open();
  }

  /** Ends the reply. Gives the edit that shows what was still held back, and the result. */
  finish(ending?: Pick<MergeOptions, "finishReason"> | string): [Edit, Merged<Infer<S>>] {
    const finishReason = reasonIn(ending);
    const core = this.#live;
    this.#core = undefined;
    return consume(core.finish(finishReason), (outcome) => {
      let getValue: () => unknown;
      try {
        const value = readValue(outcome, this.#schema);
        getValue = () => value;
      } catch (error) {
        getValue = () => {
          throw error;
        };
      }
      return [new Edit(outcome.last()), readMerged(outcome, getValue)];
    });
  }

  get #live(): engine.Merger {
    if (!this.#core) throw new TypeError("the merger has finished");
    return this.#core;
  }
}
