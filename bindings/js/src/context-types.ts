/** The plain data of `unfray/context`. */

export type Provider = "openai" | "openai-responses" | "anthropic" | "gemini";

/** What a model was shown. It is plain JSON: store it between the prompt and the reply. */
export interface View {
  version: number;
  xml: string;
  handles: string;
}

/** What the app knows beside the document, and how much room there is. */
export interface Situation {
  /** An id, an object such as `{ type, featureId, persistentRef, geometryInfo }`, or a list of these. */
  selection?: string | object | null | undefined;
  /** `{ featureStatus, errors, rebuildGate }`, each optional. */
  build?: object | null | undefined;
  /** The bytes of a PNG, JPEG or WebP file, a data URL, or a canvas. */
  screenshot?:
    | Uint8Array
    | ArrayBuffer
    | string
    | HTMLCanvasElement
    | OffscreenCanvas
    | null
    | undefined;
  /** The pixels that the screenshot is scaled to fit. The default is 1024. */
  screenshotSize?: 1024 | 512 | undefined;
  /** The most tokens that the prompt may have, the screenshot included. It needs `countTokens`. */
  budget?: number | null | undefined;
  /** Counts the tokens of a text. It is called a few times, each time with a whole prompt. */
  countTokens?: ((text: string) => number) | undefined;
}

/** The fields of a request that has its turns under `Key`. */
type Turns<Key extends string> = Record<Key, object[]> & Record<string, unknown>;

export interface Prompt {
  /** All parts as one text. */
  text: string;
  /** The tokens of the text and the screenshot, if there is a `countTokens`. */
  tokens: number | null;
  /** The parts that have something to say, the most stable first. */
  parts: { name: string; text: string }[];
  /** The elements shown as one line or in part, and the number that are only counted. */
  shrunk: { stubs: string[]; clipped: string[]; omitted: number };
  /** The scaled image as a data URL, and what it costs. */
  screenshot: { url: string; width: number; height: number; tokens: number } | null;
  /** What the model is shown. Pass it to `apply` with the reply. */
  view: View;
  /** The fields of a request to `provider` that hold this prompt, screenshot included. */
  messages<Fields = Turns<"messages">>(provider?: "openai" | "anthropic"): Fields;
  messages<Fields = Turns<"input">>(provider: "openai-responses"): Fields;
  messages<Fields = Turns<"contents">>(provider: "gemini"): Fields;
  messages<Fields = Record<string, unknown>>(provider?: Provider): Fields;
}

export interface ApplyOptions {
  /** What the model was shown. Without it, leaving something out never deletes it. */
  view?: View | string | null | undefined;
  /** Why the model stopped, in its provider's words. A reply that ran out of tokens is refused. */
  finishReason?: string | null | undefined;
}

/** A valid edit, which has not touched the live document yet. */
export interface Edit {
  /** The Yjs update that makes the whole edit, and nothing else. Give it to `Y.applyUpdate`. */
  update: Uint8Array;
  changes: { type: "modify" | "add" | "remove" | "reorder"; id: string; description: string }[];
  /** What the reply left out but the edit keeps. */
  notes: string[];
  /** The changes and the notes for a person to approve, one a line. */
  preview: string;
}
