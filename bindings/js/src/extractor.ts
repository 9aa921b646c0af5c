/** Extraction, over whichever WebAssembly module the entry point has loaded. */

import {
  type ExtractError,
  expectString,
  InvalidError,
  NotFoundError,
  type Span,
} from "./errors.js";
import type { Inbox } from "./inbox.js";
import {
  type Ending,
  type Endings,
  finishReason,
  flags,
  type Options,
  only,
  PARTIAL,
  reasonIn,
} from "./options.js";
import type { Prepared } from "./schema.js";
import { orRefusal, type Setting, Stream } from "./stream.js";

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
  extract(reply: Reply, options?: Ending | string): T {
    // Whether a value is to be converted depends on the report only if it may be partial.
    if (this.#flags & PARTIAL && this.#schema?.convert) return this.report(reply, options).value;
    return this.#convert(this.#read(reply, options, false));
  }

  /** The data in `reply`, with its span and every repair. */
  report(reply: Reply, options?: Ending | string): Report<T> {
    return this.#convertReport(this.#read(reply, options, true) as Report);
  }

  /** The data in each of `replies`, with an `ExtractError` in the place of each refusal. */
  extractMany(
    replies: Iterable<Reply | null | undefined>,
    options?: Endings,
  ): (T | ExtractError)[] {
    return this.#each(replies, options, (reply, reason) => this.extract(reply, reason));
  }

  /** As `extractMany`, with a report in place of each value. */
  reportMany(
    replies: Iterable<Reply | null | undefined>,
    options?: Endings,
  ): (Report<T> | ExtractError)[] {
    return this.#each(replies, options, (reply, reason) => this.report(reply, reason));
  }

  /** A stream. `items` is the path of a list, such as `order.lines`, or `""` for the root. */
  stream(options?: { items?: string | undefined }): Stream<T> {
    return this.streamWith(only(["items"], options).items);
  }

  protected streamWith<Item>(
    items?: string,
    convertItem?: (item: unknown) => Item,
    readEvent?: Setting<T, Item>["readEvent"],
  ) {
    return new Stream<T, Item>({
      inbox: this.#inbox,
      flags: this.#flags,
      slot: this.#schema?.slot() ?? 0,
      finishReason: this.#finishReason,
      items: items === undefined ? items : expectString(items, "the path of the items"),
      convert: (report) => this.#convertReport(report),
      convertItem,
      readEvent,
    });
  }

  /** The text of a reply that is not a string, and how it ended if it says. That reason wins. */
  protected open(reply: Reply): (string | undefined)[] {
    return [expectString(reply, "the reply")];
  }

  #read(reply: Reply, options: Ending | string | undefined, asReport: boolean): unknown {
    const given = options === undefined ? options : reasonIn(options);
    const opened = typeof reply === "string" ? undefined : this.open(reply);
    const text = (opened ? opened[0] : reply) as string;
    const finish = finishReason(opened?.[1] ?? given ?? this.#finishReason);
    const slot = this.#schema?.slot() ?? 0;
    const bytes = this.#inbox.sendText(text);
    return this.#inbox.engine.extract(text, bytes, this.#flags, slot, finish, asReport);
  }

  #each<Result>(
    replies: Iterable<Reply | null | undefined>,
    options: Endings | undefined,
    read: (reply: Reply, reason: string | undefined) => Result,
  ): (Result | ExtractError)[] {
    const ending = only(["finishReason", "finishReasons"], options);
    const all = listed(replies, "replies");
    const reasons = ending.finishReasons && listed(ending.finishReasons, "finishReasons");
    if (reasons && reasons.length !== all.length) {
      throw new TypeError(`${reasons.length} finish reasons for ${all.length} replies`);
    }
    return all.map((reply, index) => {
      const reason = finishReason(reasons?.[index] ?? ending.finishReason);
      if (reply == null) return new NotFoundError("the reply is missing");
      return orRefusal(() => {
        if (typeof reply === "string") return read(reply, reason);
        const [text, own] = this.#openInPlace(reply);
        return read(text as Reply, own ?? reason);
      });
    });
  }

  /** One stray item must not lose a whole batch. */
  #openInPlace(reply: Reply): (string | undefined)[] {
    try {
      return this.open(reply);
    } catch (error) {
      throw error instanceof TypeError ? new InvalidError(error.message) : error;
    }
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

function listed<T>(items: Iterable<T>, name: string): T[] {
  if (typeof items === "string") throw new TypeError(`${name} must be a list, not one string`);
  return [...items];
}
