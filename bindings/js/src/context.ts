/** A Yjs document as a prompt that fits a budget, and the model's reply as a safe edit. */

import * as Y from "yjs";
import * as wasm from "#wasm/context";
import type { ApplyOptions, Edit, Prompt, Provider, Situation } from "./context-types.js";
import { expectString } from "./errors.js";
import { only } from "./options.js";

export type * from "./context-types.js";
export { ExtractError, InvalidError, LimitError, NotFoundError, TruncatedError } from "./errors.js";

/** A live document, or its whole update. */
export type Source = Y.Doc | Uint8Array | ArrayBuffer;

export interface ProfileOption {
  /** A `Profile`, or what one is made from. With none, any element is allowed. */
  profile?: Profile | string | object | null | undefined;
}

const SITUATION = ["selection", "build", "screenshot", "screenshotSize", "budget", "countTokens"];
const APPLY = ["view", "finishReason"];

let coreOf: (profile: Profile) => wasm.Profile;

/** What an app's documents may hold. */
export class Profile {
  readonly #core: wasm.Profile;

  static {
    coreOf = (profile) => profile.#core;
  }

  /** @param source `"cad"`, YAML or JSON text, or an object. */
  constructor(source?: string | object | null) {
    this.#core = new wasm.Profile(asText(source));
  }

  /** The element types and their rules in words, as the prompt gives them. */
  schemaText(): string {
    return this.#core.schemaText();
  }

  /** The JSON Schema of a list of changes. */
  replySchema(): Record<string, unknown> {
    return this.#core.replySchema();
  }

  /** The tool that `Document.lookup` answers, as one of the `tools` of a request. */
  lookupTool(provider: Provider = "openai"): Record<string, unknown> {
    return this.#core.lookupTool(expectString(provider, "the provider"));
  }
}

/** A Yjs document at one moment. Throws an `ExtractError` if the update is damaged or incomplete. */
export class Document {
  readonly profile: Profile;
  readonly #core: wasm.Document;

  constructor(source: Source, options?: ProfileOption) {
    const { profile } = only(["profile"], options);
    this.profile = profile instanceof Profile ? profile : new Profile(profile);
    this.#core = new wasm.Document(updateOf(source), coreOf(this.profile), rootsOf(source));
  }

  /** The document as XML if it has an XML fragment, and else as JSON. */
  serialize(): string {
    return this.#core.serialize();
  }

  /** The XML of the element with this id or `_key`, and of the next ones, `count` in all. */
  lookup(id: string, count = 1): string {
    return this.#core.lookup(expectString(id, "the id"), expectCount(count, "count"));
  }

  /** The whole prompt for the user's request. Throws a `LimitError` if the essentials do not fit. */
  assemble(prompt: string, options?: Situation): Prompt {
    const situation = only(SITUATION, options);
    const { selection, build, screenshot, screenshotSize = 1024, budget, countTokens } = situation;
    const most = budget == null ? null : expectCount(budget, "the budget");
    const core = this.#core.assemble(
      expectString(prompt, "the prompt"),
      JSON.stringify([selection, build, screenshotSize, most]),
      screenshot == null ? undefined : imageOf(screenshot),
      countTokens && {
        count: (text) => expectCount(countTokens(text), "what countTokens returns"),
      },
    );
    const value = (provider = "openai") => core.messages(expectString(provider, "the provider"));
    // Not enumerable, so that a prompt can be cloned and sent to a worker.
    return Object.defineProperty(core.data(), "messages", { value });
  }

  /**
   * The edit in `reply`, which is text or a provider's response. It is all or nothing. Throws an
   * `ExtractError`, worded for the model, if the reply is cut or the edit is not valid.
   */
  apply(reply: string | object, options?: ApplyOptions): Edit {
    const { view, finishReason } = only(APPLY, options);
    const text = expectString(asText(reply), "the reply");
    const finish = finishReason == null ? undefined : expectString(finishReason, "finishReason");
    const edit = this.#core.apply(text, typeof reply !== "string", asText(view), finish);
    return { ...edit.data(), update: edit.intoUpdate() };
  }

  /** Gives the document's memory back now, rather than when it is collected. */
  free(): void {
    this.#core.free();
  }
}

/** `new Document(source, options).serialize()`. */
export function serialize(source: Source, options?: ProfileOption): string {
  return once(source, [], options, (document) => document.serialize());
}

/** `new Document(source, options).lookup(id, options.count)`. */
export function lookup(
  source: Source,
  id: string,
  options?: ProfileOption & { count?: number | undefined },
): string {
  return once(source, ["count"], options, (document, { count }) => document.lookup(id, count));
}

/** `new Document(source, options).assemble(prompt, options)`. The prompt may be one of the options. */
export function assemble(
  source: Source,
  prompt: string,
  options?: ProfileOption & Situation,
): Prompt;
export function assemble(
  source: Source,
  options: ProfileOption & Situation & { prompt: string },
): Prompt;
export function assemble(
  source: Source,
  prompt: string | (ProfileOption & Situation & { prompt: string }),
  options?: ProfileOption & Situation,
): Prompt {
  if (typeof prompt !== "object" || prompt === null) {
    return once(source, SITUATION, options, (document, rest) => document.assemble(prompt, rest));
  }
  if (options != null) throw new TypeError("with { prompt }, the options go in the same object");
  const { prompt: text, ...others } = prompt;
  return assemble(source, expectString(text, "the prompt"), others);
}

/** `new Document(source, options).apply(reply, options)`. */
export function apply(
  source: Source,
  reply: string | object,
  options?: ProfileOption & ApplyOptions,
): Edit {
  return once(source, APPLY, options, (document, rest) => document.apply(reply, rest));
}

/** One use of a document. Its `options` may be `profile` and these `names`. */
function once<Options extends ProfileOption, T>(
  source: Source,
  names: string[],
  options: Options | undefined,
  use: (document: Document, rest: Omit<Partial<Options>, "profile">) => T,
): T {
  const { profile, ...rest } = only(["profile", ...names], options);
  const document = new Document(source, { profile });
  try {
    return use(document, rest);
  } finally {
    document.free();
  }
}

function asText(source: string | object | null | undefined): string | undefined {
  return source == null ? undefined : typeof source === "string" ? source : JSON.stringify(source);
}

function expectCount(value: number, name: string): number {
  if (typeof value === "number" && value >= 0) return Math.min(Math.floor(value), 2 ** 31 - 1);
  // Anything but a number is named by its type alone, since it may hold the whole prompt.
  const type = Array.isArray(value) ? "an array" : typeof value;
  const given = type === "number" || value === null ? value : type;
  throw new TypeError(`${name} must be a number that is not negative, not ${given}`);
}

function bytesOf(source: unknown): Uint8Array | undefined {
  if (ArrayBuffer.isView(source))
    return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  return source instanceof ArrayBuffer ? new Uint8Array(source) : undefined;
}

function updateOf(source: Source): Uint8Array {
  const update =
    bytesOf(source) ??
    ((source as Y.Doc | undefined)?.store && Y.encodeStateAsUpdate(source as Y.Doc));
  if (!update) throw new TypeError("the document must be a Y.Doc, or its update as a Uint8Array");
  return update;
}

/** The types of a live document's roots, which an update does not tell while they are empty. */
function rootsOf(source: Source): string {
  const types = Object.entries({ array: Y.Array, map: Y.Map, text: Y.Text, xml: Y.XmlFragment });
  const roots = [...("share" in source ? source.share : [])].flatMap(([name, root]) =>
    types.filter(([, type]) => root.constructor === type).map(([kind]) => [name, kind]),
  );
  return JSON.stringify(roots);
}

function imageOf(image: NonNullable<Situation["screenshot"]>): Uint8Array {
  if (typeof image === "string") return new TextEncoder().encode(image);
  if (!(typeof image === "object" && "getContext" in image)) {
    const bytes = bytesOf(image);
    if (!bytes) throw new TypeError("the screenshot must be bytes, a data URL or a canvas");
    return bytes;
  }
  if ("toDataURL" in image) return imageOf(image.toDataURL());
  // An OffscreenCanvas cannot encode itself without waiting.
  if (typeof document === "undefined") {
    throw new TypeError("in a worker, pass the bytes of `await canvas.convertToBlob()`");
  }
  const copy = Object.assign(document.createElement("canvas"), {
    width: image.width,
    height: image.height,
  });
  copy.getContext("2d")?.drawImage(image, 0, 0);
  return imageOf(copy);
}
