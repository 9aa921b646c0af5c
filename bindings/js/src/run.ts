/** The core's loop of `ask`, driven with the caller's own client. */

import * as engine from "#wasm/main";
import { abortable, unlessAborted } from "./abort.js";
import { type Answer, AskError } from "./answer.js";
import type { AskOptions, Prompt } from "./ask.js";
import { adapt, type Client, isConnectionFault, type Send } from "./clients.js";
import { ExtractError } from "./errors.js";
import { Halves } from "./halves.js";
import { Inbox } from "./inbox.js";
import { keysOf, withoutKeys } from "./keys.js";
import { LiveValue } from "./live.js";
import { only } from "./options.js";
import { type Prepared, prepare } from "./schema.js";
import { stringify } from "./values.js";

const OPTIONS = (
  "model schema provider system images check format temperature maxTokens maxRounds maxReasks " +
  "maxTotalTokens prefill nativeSchema strict partial params signal"
).split(" ");

/** Only read from, for the text of live values. */
const inbox = new Inbox(engine);

/** A slip of the caller's, which must not pass for a failure of the provider. */
class Misuse extends TypeError {}

/** One exchange. Its steps pause wherever there may be something new to show. */
export class Run {
  readonly #exchange: engine.Exchange;
  readonly #send: Send;
  readonly #isSdk: boolean;
  readonly #schema: Prepared | undefined;
  readonly #check: AskOptions["check"];
  readonly #signal: AbortSignal | undefined;
  readonly #live = new LiveValue(inbox);
  #halves = new Halves();
  #value: unknown;
  #cause: ErrorOptions | undefined;

  constructor(client: Client, prompt: Prompt, options: AskOptions | undefined, stream: boolean) {
    if (Object.hasOwn(options ?? {}, "stream")) {
      throw new TypeError("there is no option stream: use askStream");
    }
    const known = only(OPTIONS, options);
    const { schema, system, images, params, check, signal, model = "", ...rest } = known;
    [rest.provider, this.#send] = adapt(client, rest.provider, model, stream);
    if (check != null && typeof check !== "function") {
      throw new TypeError("check must be a function that takes the answer");
    }
    this.#isSdk = typeof client !== "function";
    this.#check = check;
    this.#signal = signal;
    this.#schema = schema == null ? undefined : prepare(schema);
    // A Standard Schema that has no JSON Schema still asks for data.
    if (this.#schema && !this.#schema.json) rest.format ??= "json";

    const { baseURL: server } = client as { baseURL?: string };
    const named = Object.entries({ ...rest, model, server, stream }).map(([name, value]) => [
      name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`),
      value,
    ]);
    const turns = typeof prompt === "string" ? [{ role: "user", content: prompt }] : prompt;
    const question = {
      messages: system ? [{ role: "system", content: system }, ...turns] : turns,
      images: [images ?? []]
        .flat()
        .map((it) => (typeof it === "string" ? it : engine.imageUrl(it))),
      params,
      keys: keysOf(client),
    };
    this.#exchange = new engine.Exchange(
      JSON.stringify(Object.fromEntries(named)),
      stringify(question),
      this.#schema?.slot() ?? 0,
      this.#schema?.json ?? "",
    );
  }

  async *steps(): AsyncGenerator<void, void> {
    const signal = this.#signal;
    for (let body = this.#exchange.request(); body; body = this.#exchange.request()) {
      yield;
      this.#cause = undefined;
      this.#halves = new Halves();
      try {
        signal?.throwIfAborted();
        const sent = this.#send(JSON.parse(body), signal ? { signal } : {});
        const result = await unlessAborted(sent, signal);
        if (isStream(result)) yield* this.#read(signal ? abortable(result, signal) : result);
        else this.#take(result);
      } catch (error) {
        if (error instanceof Misuse) throw error;
        this.#fail(signal?.aborted ? signal.reason : error);
      }
      const objection = await this.#objection();
      if (objection) this.#exchange.reject(objection);
    }
    yield;
  }

  update(): { delta: string; reset: boolean; value: unknown } | undefined {
    const [delta, reset] = this.#exchange.update(this.#live) ?? [];
    return delta === undefined ? undefined : { delta, reset, value: this.#live.value };
  }

  finish(): Answer {
    const [answer, isRefused] = this.#exchange.finish();
    if (isRefused) throw new AskError(answer, this.#cause);
    return answer.complete ? { value: this.#value, ...answer } : answer;
  }

  /** What the caller's schema or check has against the answer, if there is a whole one. */
  async #objection(): Promise<string | undefined> {
    try {
      const value = this.#exchange.value();
      const convert = this.#schema?.convert;
      this.#value = value !== undefined && convert ? convert(value) : value;
    } catch (error) {
      if (error instanceof ExtractError) return error.message;
      throw error;
    }
    const answer = this.#check && this.#exchange.answer();
    if (!answer) return undefined;
    let verdict: unknown;
    try {
      verdict = await unlessAborted(this.#check?.({ value: this.#value, ...answer }), this.#signal);
    } catch (error) {
      if (error instanceof TypeError || error instanceof ReferenceError) throw error;
      verdict = String((error as Error)?.message ?? error) || false;
    }
    if (verdict === false) return "it did not pass the caller's check";
    if (verdict == null || verdict === true || verdict === "") return undefined;
    if (typeof verdict === "string") return verdict;
    throw new TypeError("check must return nothing, a boolean or its reason as a string");
  }

  #fail(error: unknown): void {
    this.#cause = { cause: withoutKeys(error, (text) => this.#exchange.harmless(text)) };
    this.#exchange.fail(String(error), !this.#signal?.aborted && isConnectionFault(error));
  }

  #take(result: unknown): void {
    // An SDK hands over a body that is not JSON as a string.
    if (!this.#isSdk && isText(result)) {
      this.#feedText(result);
      this.#end(false);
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
      if (event == null) continue;
      hasReasons ||= !isText(event);
      if (!(isText(event) ? this.#feedText(event) : this.#exchange.feed(JSON.stringify(event))))
        return;
      yield;
    }
    // The SDKs end an aborted stream quietly.
    this.#signal?.throwIfAborted();
    this.#end(hasReasons);
  }

  #feedText(piece: string | unknown[]): boolean {
    const pair = typeof piece === "string" ? [piece, null] : piece;
    const [text, reason] = pair;
    if (typeof text !== "string" || typeof (reason ?? "") !== "string" || pair.length !== 2) {
      throw new Misuse("a list must be [text, finishReason]; a stream is an iterator");
    }
    return this.#exchange.feedText(this.#halves.join(text), reason as string | undefined);
  }

  #end(hasReasons: boolean): void {
    if (this.#halves.rest) this.#exchange.feedText(this.#halves.rest);
    this.#exchange.end(hasReasons);
  }
}

function isText(piece: unknown): piece is string | unknown[] {
  return typeof piece === "string" || Array.isArray(piece);
}

function isStream(result: unknown): result is Iterable<unknown> | AsyncIterable<unknown> {
  if (typeof result !== "object" || result === null || Array.isArray(result)) return false;
  return Symbol.asyncIterator in result || Symbol.iterator in result;
}
