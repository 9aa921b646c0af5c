/** A reply that arrives in pieces. */

import { ExtractError, InvalidError } from "./errors.js";
import type { Report } from "./extractor.js";
import { follow, type Source } from "./follow.js";
import { Halves } from "./halves.js";
import type { Engine, Inbox } from "./inbox.js";
import { LiveValue } from "./live.js";
import { type Ending, finishReason, reasonIn } from "./options.js";

/**
 * Text, UTF-8 that may be split inside a character, or an event of a provider's stream, which
 * `unfray/lite` does not read. A missing one is empty.
 */
export type Delta = string | Uint8Array | object | null | undefined;

/** A stream's state after a delta that changed it, or after its end. */
export type Update<T, Item = unknown> = {
  /** Something that showed before was taken back. */
  reset: boolean;
  /** The items that have just finished, if the stream was given a path. */
  items: Item[];
} & ({ done: false; value: unknown } | { done: true; value: T });

/** What an extractor gives its streams. */
export interface Setting<T, Item> extends Ending {
  inbox: Inbox;
  flags: number;
  slot: number;
  items: string | undefined;
  convert: (report: Report) => Report<T>;
  convertItem: ((item: unknown) => Item) | undefined;
  /** The text in a provider's event, if it is one. */
  readEvent: ((core: unknown, event: object) => string | undefined) | undefined;
}

/** What `feed` in stream.rs gives. */
const RESET = 2;
const REFUSED = 3;

/** Made by `Extractor.stream`. */
export class Stream<T = unknown, Item = unknown> {
  readonly #setting: Setting<T, Item>;
  readonly #live: LiveValue;
  /** Freed at the end, or else by the garbage collector. */
  #core: InstanceType<Engine["Stream"]> | undefined;
  #change = 0;
  readonly #halves = new Halves();
  /** Finished items that wait to be taken, with an error in the place of a refused one. */
  #items: unknown[] = [];
  #outcome: Report<T> | Error | undefined;

  constructor(setting: Setting<T, Item>) {
    const { inbox, flags, slot, items } = setting;
    this.#setting = setting;
    this.#live = new LiveValue(inbox);
    this.#core = new inbox.engine.Stream(flags, slot, items, this.#live);
  }

  /** Takes the next piece, and says whether the value changed. Only a limit is refused here. */
  feed(delta: Delta): boolean {
    if (!this.#core) throw new InvalidError("the stream is finished, and takes no more text");
    const { inbox } = this.#setting;
    if (typeof delta !== "string" && ArrayBuffer.isView(delta)) {
      this.#change = this.#core.feed(inbox.sendBytes(delta as Uint8Array), false);
    } else {
      const text = this.#halves.join(typeof delta === "string" ? delta : this.#textOf(delta));
      this.#change = this.#core.feed(inbox.sendText(text), true);
    }
    if (this.#change === REFUSED) throw this.#core.refusal();
    return this.#change > 0;
  }

  /** Whether the last piece took back something that had shown. */
  get reset(): boolean {
    return this.#change === RESET;
  }

  /** The value so far: repaired, but not yet fitted or validated. Later pieces edit it in place. */
  get value(): unknown {
    return this.#live.value;
  }

  /** The value so far, which later pieces leave alone. Snapshots share the parts that are whole. */
  snapshot(): unknown {
    return this.#live.snapshot();
  }

  /**
   * The items that have finished since the last call, fitted and validated. An item that the
   * schema refuses throws an `InvalidError`, after those before it are taken.
   */
  takeItems(): Item[] {
    this.#collectItems();
    const refused = this.#items.findIndex((item) => item instanceof ExtractError);
    if (refused === 0) throw this.#items.shift();
    return this.#items.splice(0, refused < 0 ? Infinity : refused) as Item[];
  }

  /** Ends the stream, with exactly what `extract` gives for the whole reply. */
  finish(options?: Ending | string): T {
    return this.report(options).value;
  }

  /** As `finish`, with the span and every repair. */
  report(options?: Ending | string): Report<T> {
    this.#outcome ??= this.#end(finishReason(reasonIn(options) ?? this.#setting.finishReason));
    if (this.#outcome instanceof Error) throw this.#outcome;
    return this.#outcome;
  }

  /** Feeds each of `deltas`, yields an update for each change, and ends with the finished one. */
  follow(deltas: Source<Delta>, options?: Ending | string): AsyncIterableIterator<Update<T, Item>> {
    const reason = finishReason(reasonIn(options));
    const step = (delta: Delta): Update<T, Item> | undefined => {
      // A closer finishes an item without changing the value.
      const changed = this.feed(delta);
      const items = this.#acceptedItems();
      if (!changed && items.length === 0) return undefined;
      return { value: this.value, reset: this.reset, items, done: false };
    };
    return follow(deltas, step, () => {
      return { value: this.finish(reason), reset: false, items: this.#acceptedItems(), done: true };
    });
  }

  #textOf(event: unknown): string {
    if (event == null) return "";
    const { readEvent } = this.#setting;
    const text = typeof event === "object" ? readEvent?.(this.#core, event) : undefined;
    if (text !== undefined) return text;
    const others = readEvent ? ", bytes or an event of a provider's stream" : " or bytes";
    throw new TypeError(`a delta must be a string${others}`);
  }

  #collectItems(): void {
    const { items: path, convertItem } = this.#setting;
    while (path !== undefined) {
      const item = this.#core?.nextItem();
      if (item === undefined) return;
      const isPlain = !convertItem || item instanceof ExtractError;
      this.#items.push(isPlain ? item : orRefusal(() => convertItem(item)));
    }
  }

  /** A later candidate may still replace a refused item; if none does, `finish` throws. */
  #acceptedItems(): Item[] {
    if (this.#setting.items === undefined) return [];
    this.#collectItems();
    return this.#items.splice(0).filter((item) => !(item instanceof ExtractError)) as Item[];
  }

  #end(reason: string | undefined): Report<T> | Error {
    const core = this.#core as InstanceType<Engine["Stream"]>;
    try {
      const { rest } = this.#halves;
      if (rest) core.feed(this.#setting.inbox.sendText(rest), true);
      const report: Report = core.finish(reason);
      this.#live.reset();
      this.#live.set(report.value);
      return this.#setting.convert(report);
    } catch (error) {
      return error as Error;
    } finally {
      this.#collectItems();
      this.#core = undefined;
      core.free();
    }
  }
}

/** What `call` gives, or else the `ExtractError` that it throws. */
export function orRefusal<T>(call: () => T): T | ExtractError {
  try {
    return call();
  } catch (error) {
    if (error instanceof ExtractError) return error;
    throw error;
  }
}
