/** `ask` and `askStream`. */

import type { Answer, AskUpdate } from "./answer.js";
import type { Client, Provider } from "./clients.js";
import type { MergeFormat } from "./merge.js";
import { Run } from "./run.js";
import type { Infer, InferPartial, Schema } from "./schema.js";

/** A string, or a list of `{ role, content }` as the providers' APIs take them. */
export type Prompt = string | readonly object[];

export interface AskOptions<S extends Schema = Schema, Partial extends boolean = boolean> {
  model?: string | undefined;
  /** What the reply's data must satisfy. */
  schema?: S | undefined;
  /** The wire format; by default the client's own, and for a function `openai`. */
  provider?: Provider | undefined;
  system?: string | undefined;
  /** Image files or URLs, shown with the last turn. */
  images?: Uint8Array | string | readonly (Uint8Array | string)[] | undefined;
  /**
   * Sees each whole, valid answer. To object, it throws, or gives `false` or its reason as a string,
   * and the model is asked again. A `TypeError` or `ReferenceError` is taken for its own slip.
   */
  check?(answer: Answer<Infer<S>>): unknown;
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
  partial?: Partial | undefined;
  /** More fields for each request; `null` removes one. */
  params?: object | undefined;
  /** Ends the exchange with a `provider` error, whose `cause` is the signal's reason. */
  signal?: AbortSignal | undefined;
}

/** The answer that a schema and the option `partial` give. */
export type Answered<S, Partial> = Partial extends true
  ?
      | (Answer<Infer<S>> & { complete: true })
      | (Answer<InferPartial<S> | undefined> & { complete: false })
  : Answer<Infer<S>>;

/** Asks a model, continues its reply while it is cut, and asks again while its data is invalid. */
export async function ask<S extends Schema, Partial extends boolean = false>(
  client: Client,
  prompt: Prompt,
  options?: AskOptions<S, Partial>,
): Promise<Answered<S, Partial>> {
  const run = new Run(client, prompt, options, false);
  for await (const _ of run.steps());
  return run.finish() as Answered<S, Partial>;
}

/** `ask`, as one text or value that grows across all rounds. The last update has the answer. */
export async function* askStream<S extends Schema, Partial extends boolean = false>(
  client: Client,
  prompt: Prompt,
  options?: AskOptions<S, Partial>,
): AsyncGenerator<AskUpdate<Answered<S, Partial>>, void> {
  const run = new Run(client, prompt, options, true);
  for await (const _ of run.steps()) {
    const update = run.update();
    if (update) yield { ...update, done: false };
  }
  const answer = run.finish() as Answered<S, Partial>;
  yield { delta: "", reset: false, value: answer.value, done: true, answer };
}
