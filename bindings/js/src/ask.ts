/** `ask`: the core's loop, driven with the caller's own client. */

import * as engine from "#wasm/main";
import { adapt, type Client, isConnectionFault, type Provider, type Send } from "./clients.js";
import { type ErrorKind, InvalidError } from "./errors.js";
import type { Repair } from "./extractor.js";
import { Inbox } from "./inbox.js";
import { LiveValue } from "./live.js";
import type { MergeFormat, Seam } from "./merge.js";
import { type Infer, type Prepared, prepare, type Schema } from "./schema.js";
import { stringify } from "./values.js";

/** A string, or a list of `{ role, content }` as the providers' APIs take them. */
export type Prompt = string | readonly object[];

export interface AskOptions<S extends Schema = Schema> {
  model?: string | undefined;
  /** What the reply's data must satisfy. */
  schema?: S | undefined;
  /** The wire format; by default the client's own, and for a function `openai`. */
  provider?: Provider | undefined;
  system?: string | undefined;
  /** Image files or URLs, shown with the last turn. */
  images?: readonly (Uint8Array | string)[] | undefined;
  /** What the reply is to be written in. `json` and `yaml` give a value, as a schema does. */
  format?: MergeFormat | undefined;
  temperature?: number | undefined;
  /** The most tokens of output in one round. */
  maxTokens?: number | undefined;
  /** The most rounds for one reply; by default 10. */
  maxRounds?: number | undefined;
  /** How often to ask again for valid data; by default twice. */
  maxReasks?: number | undefined;
  /** Start no further round once this many tokens, read and written, are spent. */
  maxTotalTokens?: number | undefined;
  /** Continue a cut reply within the model's own turn, where the model allows it. */
  prefill?: boolean | undefined;
  /** Also have the provider enforce the schema. */
  nativeSchema?: boolean | undefined;
  /** Turn off every repair and fit. */
  strict?: boolean | undefined;
  /** On a failure, return what was received in place of the error. */
  partial?: boolean | undefined;
  /** More fields for each request; `null` removes one. */
  params?: object | undefined;
  /** Ends the exchange with a `provider` error, whose `cause` is the signal's reason. */
  signal?: AbortSignal | undefined;
}

/** Token counts, where the provider gives them. */
export interface Usage {
  inputTokens: number | null;
  outputTokens: number | null;
}

/** One call to the model. */
export interface Round {
  purpose: "ask" | "continue" | "reask";
  /** The text as it was received. */
  text: string;
  finishReason: string | null;
  usage: Usage;
  /** What broke the call off, or what was wrong with the data that it completed. */
  error: string | null;
}

export type FailureKind =
  ErrorKind | "refusal" | "content_filter" | "context_full" | "unknown_finish" | "provider";

/** A reply, and how it was come by. */
export interface Answer<T = unknown> {
  /** The data, if any was asked for. Unless `complete` it may be cut, and is not validated. */
  value: T;
  /** The last reply, merged. Repairs and seams point into it. */
  text: string;
  complete: boolean;
  repairs: Repair[];
  seams: Seam[];
  rounds: Round[];
  /** The tokens of all rounds. */
  usage: Usage;
  error: { kind: FailureKind; message: string } | null;
}

/** One step of a stream. */
export interface AskUpdate<T = unknown> {
  /** What to add to the text that was shown; after a reset, what to show in its place. */
  delta: string;
  /** Whether a restart or a re-ask took back something that was shown. */
  reset: boolean;
  /** The data so far, which later updates change in place. In the last update it is final. */
  value: unknown;
  /** The result, in the last update. */
  answer?: Answer<T>;
}

/** There is no whole, valid answer. */
export class AskError extends Error {
  override readonly name = "AskError";
  readonly kind: FailureKind;
  /** All that was received. */
  readonly answer: Answer;

  constructor(answer: Answer, options?: ErrorOptions) {
    super(answer.error?.message, options);
    this.kind = answer.error?.kind ?? "provider";
    this.answer = answer;
  }
}

/** Asks a model, continues its reply while it is cut, and asks again while its data is invalid. */
export async function ask<S extends Schema>(
  client: Client,
  prompt: Prompt,
  options: AskOptions<S> = {},
): Promise<Answer<Infer<S>>> {
  const run = new Run(client, prompt, options, false);
  for await (const _ of run.steps());
  return run.finish();
}

/** `ask`, as one text or value that grows across all rounds. The last update has the answer. */
export async function* askStream<S extends Schema>(
  client: Client,
  prompt: Prompt,
  options: AskOptions<S> = {},
): AsyncGenerator<AskUpdate<Infer<S>>, void> {
  const run = new Run(client, prompt, options, true);
  for await (const _ of run.steps()) {
    const update = run.update();
    if (update) yield update;
  }
  const answer = run.finish<Infer<S>>();
  yield { delta: "", reset: false, value: answer.value, answer };
}

/** Only read from, for the text of live values. */
const inbox = new Inbox(engine);

/** One exchange. Its steps pause wherever there may be something new to show. */
class Run {
  readonly #exchange: engine.Exchange;
  readonly #send: Send;
  readonly #isSdk: boolean;
  readonly #schema: Prepared | undefined;
  readonly #signal: AbortSignal | undefined;
  readonly #live = new LiveValue(inbox);
  #value: unknown;
  #cause: ErrorOptions | undefined;

  constructor(client: Client, prompt: Prompt, options: AskOptions, stream: boolean) {
    const { schema, system, images = [], params, signal, model = "", ...rest } = options;
    if ("stream" in rest) throw new TypeError("there is no option stream: use askStream");
    [rest.provider, this.#send] = adapt(client, rest.provider, model, stream);
    this.#isSdk = typeof client !== "function";
    this.#signal = signal;
    this.#schema = schema == null ? undefined : prepare(schema);
    // A Standard Schema that has no JSON Schema still asks for data.
    if (this.#schema && !this.#schema.json) rest.format ??= "json";

    const { baseURL: server, apiKey: key } = client as { baseURL?: string; apiKey?: unknown };
    const named = Object.entries({ ...rest, model, server, stream }).map(([name, value]) => [
      name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`),
      value,
    ]);
    const turns = typeof prompt === "string" ? [{ role: "user", content: prompt }] : prompt;
    const question = {
      messages: system ? [{ role: "system", content: system }, ...turns] : turns,
      images: images.map((image) => (typeof image === "string" ? image : engine.imageUrl(image))),
      params,
      key,
    };
    this.#exchange = new engine.Exchange(
      JSON.stringify(Object.fromEntries(named)),
      stringify(question),
      this.#schema?.slot() ?? 0,
      this.#schema?.json ?? "",
    );
  }

  async *steps(): AsyncGenerator<void, void> {
    for (let body = this.#request(); body !== undefined; body = this.#request()) {
      yield;
      this.#cause = undefined;
      try {
        this.#signal?.throwIfAborted();
        const result = await this.#send(
          JSON.parse(body),
          this.#signal ? { signal: this.#signal } : {},
        );
        if (isStream(result)) yield* this.#read(result);
        else this.#take(result);
      } catch (error) {
        const cause = this.#signal?.aborted ? this.#signal.reason : error;
        this.#cause = { cause };
        this.#exchange.fail(String(cause), !this.#signal?.aborted && isConnectionFault(cause));
      }
    }
    yield;
  }

  update(): Omit<AskUpdate, "answer"> | undefined {
    const [delta, reset] = this.#exchange.update(this.#live) ?? [];
    return delta === undefined ? undefined : { delta, reset, value: this.#live.value };
  }

  finish<T>(): Answer<T> {
    const [answer, isRefused] = this.#exchange.finish();
    if (isRefused) throw new AskError(answer, this.#cause);
    return answer.complete ? { value: this.#value, ...answer } : answer;
  }

  /** The next request's body. A value that the caller's schema refuses is asked for again. */
  #request(): string | undefined {
    const value = this.#exchange.value();
    try {
      const convert = this.#schema?.convert;
      this.#value = value !== undefined && convert ? convert(value) : value;
    } catch (error) {
      if (!(error instanceof InvalidError)) throw error;
      this.#exchange.reject(error.message);
    }
    return this.#exchange.request();
  }

  #take(result: unknown): void {
    // An SDK hands over a body that is not JSON as a string.
    if (!this.#isSdk && isText(result)) {
      this.#feedText(result);
      this.#exchange.end(false);
      return;
    }
    const json = JSON.stringify(result) ?? "undefined";
    if (!this.#exchange.receive(json)) {
      this.#exchange.fail(`this is no model's response: ${json}`, false);
    }
  }

  async *#read(events: Iterable<unknown> | AsyncIterable<unknown>): AsyncGenerator<void, void> {
    let hasReasons = this.#isSdk;
    for await (const event of events) {
      this.#signal?.throwIfAborted();
      if (event == null) continue;
      hasReasons ||= !isText(event);
      if (!(isText(event) ? this.#feedText(event) : this.#exchange.feed(JSON.stringify(event))))
        return;
      yield;
    }
    // The SDKs end an aborted stream quietly.
    this.#signal?.throwIfAborted();
    this.#exchange.end(hasReasons);
  }

  #feedText(piece: Text): boolean {
    const [text, finishReason] = typeof piece === "string" ? [piece] : piece;
    return this.#exchange.feedText(text, finishReason);
  }
}

type Text = string | [text: string, finishReason: string | null | undefined];

function isText(piece: unknown): piece is Text {
  return typeof piece === "string" || (Array.isArray(piece) && typeof piece[0] === "string");
}

function isStream(result: unknown): result is Iterable<unknown> | AsyncIterable<unknown> {
  if (typeof result !== "object" || result === null || Array.isArray(result)) return false;
  return Symbol.asyncIterator in result || Symbol.iterator in result;
}
