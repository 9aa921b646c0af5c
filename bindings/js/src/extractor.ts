/** Extraction, over whichever WebAssembly module the entry point has loaded. */

import { type ExtractError, expectString, NotFoundError, type Span } from "./errors.js";
import type { Inbox } from "./inbox.js";
import { type Ending, finishReason, flags, type Options, PARTIAL } from "./options.js";
import type { Prepared } from "./schema.js";
import { orRefusal, Stream } from "./stream.js";

/** One use of a repair rule, such as `trailing-comma`, on a slice of the reply. */
export interface Repair {
  rule: string;
  span: Span;
}

/** A value, and how it was come by. */
export interface Report<T = unknown> {
  value: T;
  /** Whether the value is whole, and so validated. Only `partial` lets through one that is not. */
  complete: boolean;
  format: "json" | "yaml";
  /** The slice of the reply that holds the value. */
  span: Span;
  repairs: Repair[];
}

/** `Reply` is what it reads: text, or also providers' responses. */
export class BaseExtractor<T, Reply = string> {
  readonly #inbox: Inbox;
  readonly #flags: number;
  readonly #all: boolean;
  readonly #finishReason: Ending["finishReason"];
  readonly #schema: Prepared | undefined;

  constructor(inbox: Inbox, options: Options, schema?: Prepared) {
    this.#inbox = inbox;
    this.#flags = flags(options);
    this.#all = Boolean(options.all);
    this.#finishReason = options.finishReason;
    this.#schema = schema;
  }

  /** The data in `reply`. */
  extract(reply: Reply, options?: Ending): T {
    // Whether a value is to be converted depends on the report only if it may be partial.
    if (this.#flags & PARTIAL && this.#schema?.convert) return this.report(reply, options).value;
    return this.#convert(this.#read(reply, options, false));
  }

  /** The data in `reply`, with its span and every repair. */
  report(reply: Reply, options?: Ending): Report<T> {
    return this.#convertReport(this.#read(reply, options, true) as Report);
  }

  /** The data in each of `replies`, with an `ExtractError` in the place of each refusal. */
  extractMany(replies: Iterable<Reply | null | undefined>): (T | ExtractError)[] {
    return each(replies, (reply) => this.extract(reply));
  }

  /** As `extractMany`, with a report in place of each value. */
  reportMany(replies: Iterable<Reply | null | undefined>): (Report<T> | ExtractError)[] {
    return each(replies, (reply) => this.report(reply));
  }

  /** A stream. `items` is the path of a list, such as `order.lines`, or `""` for the root. */
  stream({ items }: { items?: string | undefined } = {}): Stream<T> {
    return this.streamWith(items);
  }

  protected streamWith<Item>(items?: string, convertItem?: (item: unknown) => Item) {
    return new Stream<T, Item>({
      inbox: this.#inbox,
      flags: this.#flags,
      slot: this.#schema?.slot() ?? 0,
      finishReason: this.#finishReason,
      items: items === undefined ? items : expectString(items, "the path of the items"),
      convert: (report) => this.#convertReport(report),
      convertItem,
    });
  }

  /** The text of a reply that is not a string, and how it ended if it says. */
  protected open(reply: Reply): (string | undefined)[] {
    return [expectString(reply, "the reply")];
  }

  #read(reply: Reply, options: Ending | undefined, asReport: boolean): unknown {
    const opened = typeof reply === "string" ? undefined : this.open(reply);
    const text = (opened ? opened[0] : reply) as string;
    const finish = finishReason(options?.finishReason ?? opened?.[1] ?? this.#finishReason);
    const slot = this.#schema?.slot() ?? 0;
    const bytes = this.#inbox.sendText(text);
    return this.#inbox.engine.extract(text, bytes, this.#flags, slot, finish, asReport);
  }

  #convert(value: unknown): T {
    const convert = this.#schema?.convert;
    if (!convert) return value as T;
    return (this.#all ? (value as unknown[]).map(convert) : convert(value)) as T;
  }

  #convertReport({ value, complete, format, span, repairs }: Report): Report<T> {
    return {
      value: complete ? this.#convert(value) : (value as T),
      complete,
      format,
      span,
      repairs,
    };
  }
}

function each<Reply, T>(replies: Iterable<Reply | null | undefined>, read: (reply: Reply) => T) {
  if (typeof replies === "string") throw new TypeError("replies must be a list, not one string");
  return [...replies].map((reply) =>
    reply == null ? new NotFoundError("the reply is missing") : orRefusal(() => read(reply)),
  );
}
