/** Values cross the boundary as JSON text, in which integers keep every digit. */

/** A lone surrogate, which no well-formed string has, in front of the digits of a `BigInt`. */
const MARK = "\udc00";

/** Called from values.rs, which has marked the big integers. */
export function parse(json: string, hasBigIntegers: boolean): unknown {
  return hasBigIntegers ? JSON.parse(json, revive) : JSON.parse(json);
}

/** Called from extract.rs, when `text` less its first and last few units is the value's JSON. */
export function parseSlice(text: string, before: number, after: number): unknown {
  return JSON.parse(text.slice(before, text.length - after));
}

function revive(_key: string, value: unknown): unknown {
  return typeof value === "string" && value[0] === MARK ? BigInt(value.slice(1)) : value;
}

/**
 * As `JSON.stringify`, but it writes a `BigInt` as an integer, and only well-formed strings. `vet`
 * sees each object and function.
 */
export function stringify(value: unknown, vet?: (part: object, key: string) => void): string {
  const json = JSON.stringify(value, (key, part) => {
    if (vet && (typeof part === "function" || (typeof part === "object" && part))) vet(part, key);
    if (typeof part === "bigint") return MARK + part;
    return typeof part === "string" ? part.toWellFormed() : part;
  });
  return json.replace(/"\\udc00(-?\d+)"/g, "$1");
}
