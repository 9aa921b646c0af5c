/** Holds the first half of a surrogate pair that a delta ended in, until the next delta. */
export class Halves {
  #half = "";

  /** `delta` with no surrogate pair split at either end. */
  join(delta: string): string {
    const text = this.#half === "" ? delta : this.#half + delta;
    const endsInHalf = text !== "" && (text.charCodeAt(text.length - 1) & 0xfc00) === 0xd800;
    this.#half = endsInHalf ? text.slice(-1) : "";
    return endsInHalf ? text.slice(0, -1) : text;
  }

  /** What is still held at the end. */
  get rest(): string {
    return this.#half;
  }
}
