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

/** As `JSON.stringify`, but it writes a `BigInt` as an integer, and only well-formed strings. */
export function stringify(value: unknown): string {
  const json = JSON.stringify(value, (_key, part) => {
    if (typeof part === "bigint") return MARK + part;
    return typeof part === "string" ? part.toWellFormed() : part;
  });
  return json.replace(/"\\udc00(-?\d+)"/g, "$1");
}
