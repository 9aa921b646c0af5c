/** What came of asking. */

import { CLASSES, type ErrorKind } from "./errors.js";
import type { Repair } from "./extractor.js";
import type { Seam } from "./merge.js";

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

/** Why an answer is not whole. */
export interface Failure {
  kind: FailureKind;
  message: string;
}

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
  error: Failure | null;
}

/** One step of a stream. `A` is the type of its answer. */
export type AskUpdate<A = Answer> = {
  /** What to add to the text that was shown; after a reset, what to show in its place. */
  delta: string;
  /** Whether a restart or a re-ask took back something that was shown. */
  reset: boolean;
  /** The data so far, which later updates change in place. In the last update it is final. */
  value: unknown;
} & ({ done: false; answer?: undefined } | { done: true; answer: A });

/** There is no whole, valid answer. If the reply is at fault, this is an `ExtractError` too. */
export class AskError extends Error {
  override readonly name = "AskError";
  readonly kind: FailureKind;
  /** All that was received. */
  readonly answer: Answer;
  /** The data so far, which is not validated. */
  readonly partial: unknown;
  readonly #isAskError = true;

  constructor(answer: Answer, options?: ErrorOptions) {
    super(answer.error?.message, options);
    this.kind = answer.error?.kind ?? "provider";
    this.answer = answer;
    this.partial = answer.value;
    // An object has one prototype, so it takes that of its kind and is known here by its mark.
    const refusal = CLASSES[this.kind as ErrorKind];
    if (refusal) Object.setPrototypeOf(this, refusal.prototype);
  }

  static override [Symbol.hasInstance](value: unknown): boolean {
    return typeof value === "object" && value !== null && #isAskError in value;
  }
}
