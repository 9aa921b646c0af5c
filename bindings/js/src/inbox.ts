/** Text into and out of a module's memory, on the paths where each call counts. */

import type * as lite from "#wasm/lite";

/** What the modules of `unfray` and `unfray/lite` both have. */
export type Engine = Pick<typeof lite, "extract" | "getMemory" | "resizeInbox" | "Stream">;

/** One character more than the longest reply, which is enough for the core to refuse it. */
const MOST_BYTES = 2 ** 28 + 4;
/** Up to this length, a loop is faster than a call to the encoder or the decoder. */
const SHORT = 24;

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export class Inbox {
  readonly engine: Engine;
  readonly #memory: WebAssembly.Memory;
  #address = 0;
  #size = 0;
  // A view is left empty when the memory grows.
  #all = new Uint8Array();
  #inbox = new Uint8Array();

  constructor(engine: Engine) {
    this.engine = engine;
    this.#memory = engine.getMemory();
  }

  /** Puts `text` in the inbox as UTF-8, and gives the number of bytes. */
  sendText(text: string): number {
    const inbox = this.#withRoom(Math.min(3 * text.length, MOST_BYTES));
    if (text.length <= SHORT) {
      let bits = 0;
      for (let at = 0; at < text.length; at++) {
        const unit = text.charCodeAt(at);
        inbox[at] = unit;
        bits |= unit;
      }
      if (bits < 0x80) return text.length;
    }
    return encoder.encodeInto(text, inbox).written;
  }

  /** Puts `bytes` in the inbox, and gives their number. */
  sendBytes(bytes: Uint8Array): number {
    const kept = bytes.subarray(0, MOST_BYTES);
    this.#withRoom(kept.length).set(kept);
    return kept.length;
  }

  /** The `length` bytes of UTF-8 at `address`. */
  read(address: number, length: number): string {
    if (this.#all.length === 0) this.#all = new Uint8Array(this.#memory.buffer);
    // An address past 2 GiB arrives as a negative number.
    const [start, end] = [address >>> 0, (address >>> 0) + length];
    return (
      (length <= SHORT && ascii(this.#all, start, end)) ||
      (length === 0 ? "" : decoder.decode(this.#all.subarray(start, end)))
    );
  }

  #withRoom(bytes: number): Uint8Array {
    if (this.#inbox.length >= bytes) return this.#inbox;
    if (this.#size < bytes) {
      this.#size = Math.min(Math.max(bytes, 2 * this.#size, 4096), MOST_BYTES);
      this.#address = this.engine.resizeInbox(this.#size);
    }
    this.#inbox = new Uint8Array(this.#memory.buffer, this.#address, this.#size);
    return this.#inbox;
  }
}

/** The bytes as a string, four at a time, or `undefined` if they are not all ASCII. */
function ascii(bytes: Uint8Array, start: number, end: number): string | undefined {
  let text = "";
  for (let at = start; at < end; at += 4) {
    const left = end - at;
    const a = bytes[at] as number;
    const b = left > 1 ? (bytes[at + 1] as number) : 0;
    const c = left > 2 ? (bytes[at + 2] as number) : 0;
    const d = left > 3 ? (bytes[at + 3] as number) : 0;
    if ((a | b | c | d) >= 0x80) return undefined;
    if (left > 3) text += String.fromCharCode(a, b, c, d);
    else if (left > 2) text += String.fromCharCode(a, b, c);
    else text += left > 1 ? String.fromCharCode(a, b) : String.fromCharCode(a);
  }
  return text;
}
