/** Refusals: one class for each kind, shared by every entry point. */

/** The `[start, end]` to slice a string with. */
export type Span = [start: number, end: number];

export type ErrorKind = "truncated" | "not_found" | "invalid" | "limit";

/** An input was refused. The message says what is wrong and where. */
export abstract class ExtractError extends Error {
  abstract readonly kind: ErrorKind;
  /** The slice of the reply that is at fault. */
  readonly span: Span | undefined;
  /** What a truncated reply holds so far: fitted to the schema, but not validated. */
  readonly partial: unknown;

  constructor(message: string, span?: Span, partial?: unknown) {
    super(message);
    this.span = span;
    this.partial = partial;
  }
}

/** The reply ends inside its value, or the model left data out. */
export class TruncatedError extends ExtractError {
  override readonly name = "TruncatedError";
  readonly kind = "truncated";
}

/** The reply holds no data. */
export class NotFoundError extends ExtractError {
  override readonly name = "NotFoundError";
  readonly kind = "not_found";
}

/** The data has no single reading, or does not satisfy the schema. */
export class InvalidError extends ExtractError {
  override readonly name = "InvalidError";
  readonly kind = "invalid";
}

/** The input is past a limit on size, nesting or alias expansion. */
export class LimitError extends ExtractError {
  override readonly name = "LimitError";
  readonly kind = "limit";
}

export const CLASSES = {
  truncated: TruncatedError,
  not_found: NotFoundError,
  invalid: InvalidError,
  limit: LimitError,
};

/** Called from errors.rs. */
export function ofKind(kind: ErrorKind, message: string, span?: Span, partial?: unknown): Error {
  return new CLASSES[kind](message, span, partial);
}

/** `value`, which must be a string: WebAssembly would read anything else as garbage. */
export function expectString(value: unknown, name: string): string {
  if (typeof value === "string") return value;
  throw new TypeError(`${name} must be a string, not ${value === null ? "null" : typeof value}`);
}
