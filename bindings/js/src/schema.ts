/** JSON Schemas and Standard Schemas, each compiled once however often it is passed. */

import { compileSchema } from "#wasm/main";
import { InvalidError } from "./errors.js";
import { stringify } from "./values.js";
import { ZOD_OPTIONS } from "./zod.js";

/** The part of https://standardschema.dev that is used here. zod, Valibot and ArkType have it. */
export interface StandardSchema<Output = unknown> {
  readonly "~standard": {
    readonly vendor: string;
    readonly validate: (value: unknown) => Verdict<Output> | Promise<Verdict<Output>>;
    readonly types?: { readonly input: unknown; readonly output: Output } | undefined;
    readonly jsonSchema?: {
      readonly input: (options: {
        target: "draft-2020-12";
        libraryOptions?: Record<string, unknown>;
      }) => unknown;
    };
  };
}

type Verdict<Output> =
  { readonly value: Output; readonly issues?: undefined } | { readonly issues: readonly Issue[] };

interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

/** A JSON Schema, or a Standard Schema such as zod's. */
export type Schema = StandardSchema | object | boolean;

/** The type of a value that satisfies `S`. */
export type Infer<S> = S extends StandardSchema
  ? NonNullable<S["~standard"]["types"]>["output"]
  : unknown;

/** What a cut reply may hold of a value for `S`: any part can be missing, or unfinished. */
export type InferPartial<S> = S extends StandardSchema
  ? Unfinished<NonNullable<S["~standard"]["types"]>["input"]>
  : unknown;

type Unfinished<T> = T extends string
  ? string
  : T extends readonly (infer Item)[]
    ? Unfinished<Item>[]
    : T extends object
      ? { [Key in keyof T]?: Unfinished<T[Key]> }
      : T;

/** A schema, ready for use. */
export interface Prepared {
  /** Where schema.rs holds it compiled, or 0. Good until the next schema's slot is asked for. */
  slot(): number;
  /** The JSON Schema, if there is one. */
  json?: string | undefined;
  /** Turns a valid value into the caller's type, or throws an `InvalidError`. */
  convert?: ((value: unknown) => unknown) | undefined;
}

const MOST_SLOTS = 1024;
/** By JSON text, oldest first. */
const slots = new Map<string, number>();
const standards = new WeakMap<StandardSchema, Prepared>();

/** Compiles `schema`. Throws a `TypeError` if it is not usable. */
export function prepare(schema: Schema): Prepared {
  if (!isStandard(schema)) return compiled(schema);
  let prepared = standards.get(schema);
  if (!prepared) {
    const standard = schema["~standard"];
    const libraryOptions = standard.vendor === "zod" ? ZOD_OPTIONS : {};
    const json = standard.jsonSchema?.input({ target: "draft-2020-12", libraryOptions });
    const source = json ? compiled(json) : { slot: () => 0 };
    prepared = { ...source, convert: (value) => accepted(verdictOn(value, schema)) };
    standards.set(schema, prepared);
  }
  return prepared;
}

function isStandard(schema: Schema): schema is StandardSchema {
  return typeof (schema as Partial<StandardSchema>)["~standard"]?.validate === "function";
}

function compiled(schema: unknown): Prepared {
  if (typeof schema !== "object" && typeof schema !== "boolean") {
    throw new TypeError(
      `the schema must be a JSON Schema or a Standard Schema, not a ${typeof schema}`,
    );
  }
  const json = stringify(schema, expectPlain);
  const slot = () => slots.get(json) ?? compile(json);
  slot();
  return { slot, json };
}

/** A library's schema among a JSON Schema's keys would be written out, and then allow anything. */
function expectPlain(part: object, key: string): void {
  // The JSON Schema that zod writes is a Standard Schema too, but not one that has `_zod`.
  if (typeof part === "function" || "_zod" in part || "_def" in part || "~run" in part) {
    throw new TypeError(
      `a plain object is read as a JSON Schema, so "${key}" cannot hold a library's schema or a ` +
        "function; use that library for the whole, as in z.object({ … })",
    );
  }
}

function compile(json: string): number {
  const [oldest] = slots.size < MOST_SLOTS ? [] : slots;
  const slot = oldest ? oldest[1] : slots.size + 1;
  compileSchema(slot, json);
  if (oldest) slots.delete(oldest[0]);
  slots.set(json, slot);
  return slot;
}

function verdictOn(value: unknown, schema: StandardSchema) {
  try {
    const verdict = schema["~standard"].validate(value);
    if (!(verdict instanceof Promise && "safeParse" in schema)) return verdict;
    verdict.catch(() => {});
    // zod answers with a promise when a transform throws, too. Only its own method tells which.
    (schema.safeParse as (value: unknown) => unknown)(value);
    return verdict;
  } catch (cause) {
    if (/Promise during sync|Async \w+ encountered/.test(String(cause))) return Promise.reject();
    throw Object.assign(new InvalidError(`at $: ${cause}`), { cause });
  }
}

function accepted(verdict: Verdict<unknown> | Promise<Verdict<unknown>>): unknown {
  if (verdict instanceof Promise) {
    verdict.catch(() => {});
    throw new TypeError("the schema validates asynchronously, which extraction cannot wait for");
  }
  if (!verdict.issues) return verdict.value;
  throw new InvalidError(verdict.issues.slice(0, 5).map(describe).join("; "));
}

function describe({ message, path = [] }: Issue): string {
  const keys = Array.from(path, (step) => (typeof step === "object" ? step.key : step));
  const steps = keys.map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`));
  return `at $${steps.join("")}: ${message}`;
}
