/** A stream's value as objects that are edited in place. stream.rs calls the editing methods. */

import type { Inbox } from "./inbox.js";

type Container = Record<string | number, unknown>;

export class LiveValue {
  readonly #inbox: Inbox;
  /** A holder of the whole value, then the containers around the place last gone to. */
  readonly #stack: Container[] = [{ 0: undefined }];
  /** The key or index that was last gone to in each of them. */
  readonly #places: (string | number)[] = [0];
  #depth = 0;
  /** The string that was set last. */
  #text = "";

  constructor(inbox: Inbox) {
    this.#inbox = inbox;
  }

  get value(): unknown {
    return this.#stack[0]?.[0];
  }

  /** A copy. Only the containers on the stack can still change, so all else is shared. */
  snapshot(level = 0): unknown {
    const child = this.#stack[level]?.[this.#places[level] as number];
    if (child === undefined || child !== this.#stack[level + 1]) return child;
    const copy = (Array.isArray(child) ? [...child] : { ...(child as object) }) as Container;
    const place = this.#places[level + 1];
    if (place !== undefined && Object.hasOwn(copy, place)) copy[place] = this.snapshot(level + 1);
    return copy;
  }

  reset(): void {
    this.goToIndex(0, 0);
    this.set(undefined);
  }

  goToIndex(depth: number, index: number): void {
    this.#endText();
    this.#depth = depth;
    this.#places[depth] = index;
  }

  goToKey(depth: number, address: number, length: number): void {
    this.#endText();
    const key = this.#inbox.read(address, length);
    this.#depth = depth;
    this.#places[depth] = key;
    if (key === "__proto__") {
      // Assigning would set the prototype, unless the object has a property of that name.
      const ordinary = { writable: true, enumerable: true, configurable: true };
      Object.defineProperty(this.#stack[depth], key, ordinary);
    }
  }

  set(value: unknown): void {
    (this.#stack[this.#depth] as Container)[this.#places[this.#depth] as number] = value;
  }

  setText(address: number, length: number): void {
    this.#text = this.#inbox.read(address, length);
    this.set(this.#text);
  }

  open(isList: boolean): void {
    const container = (isList ? [] : {}) as Container;
    this.set(container);
    this.#stack[this.#depth + 1] = container;
  }

  append(address: number, length: number): void {
    this.#text += this.#inbox.read(address, length);
    this.set(this.#text);
  }

  /** A string that grew by `+=` is a chain of its pieces, until reading it as a number joins them. */
  #endText(): void {
    if (this.#text.length > 12) Number(this.#text);
    this.#text = "";
  }
}
