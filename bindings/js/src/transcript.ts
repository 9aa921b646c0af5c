/** Conversations kept in Markdown as `:::ai` blocks: read, abridge, render and write them. */

import * as engine from "#wasm/main";
import { expectString } from "./errors.js";
import { DISPLAY_OPTIONS, type DisplayOptions, LIMITS, type Limits, limitsJson } from "./limits.js";
import { only } from "./options.js";
import { stringify } from "./values.js";

export type { Limits };

const OPTIONS = ["fragment", "title", ...DISPLAY_OPTIONS];
const FIELDS = ["prompt", "model", "response"];

/** One prompt and the reply to it. A field that its block leaves out is empty. */
export interface Version {
  prompt: string;
  model: string;
  response: string;
}

/** A block. `line` is its opener's, counted from 1, and `note` any text before the first field. */
export type Block =
  | { line: number; versions: Version[]; note?: string; error?: undefined }
  | { line: number; error: string; versions?: undefined };

export interface RenderOptions extends DisplayOptions {
  /** Only the body. Its styles and script are `unfray/transcript.css` and `unfray/transcript.js`. */
  fragment?: boolean | undefined;
  /** The page's title. */
  title?: string | undefined;
}

/** Every block of a document, in order. An unreadable block does not stop the rest. */
export function parse(markdown: string): Block[] {
  return JSON.parse(engine.transcriptParse(expectString(markdown, "markdown")));
}

/** `text` with a line such as `*... (3 more lines)*` in place of each run of hidden lines. */
export function abridge(text: string, field: "prompt" | "response", limits?: Limits): string {
  expectString(field, "field");
  const given = limitsJson(only(LIMITS, limits));
  return engine.transcriptAbridge(expectString(text, "text"), field, given);
}

/**
 * A document as one self-contained HTML page, in which raw HTML stays text.
 * Throws a `LimitError` past 16 MiB.
 */
export function render(markdown: string, given?: RenderOptions): string {
  const options = only(OPTIONS, given);
  const { fragment = false, title, highlight = true } = options;
  return engine.transcriptRender(
    expectString(markdown, "markdown"),
    fragment,
    title === undefined ? title : expectString(title, "title"),
    highlight,
    options.remoteImages === true,
    limitsJson(options),
  );
}

/** One block, from which `parse` and any YAML parser give the text back unchanged. */
export function write(version: Partial<Version>): string {
  return append("", version);
}

/** `markdown` and then a new block. A block or code fence left open is closed first. */
export function append(markdown: string, version: Partial<Version>): string {
  return engine.transcriptAppend(expectString(markdown, "markdown"), versionJson(version));
}

/**
 * `markdown` with one more version in the block that opens on `line`, counted from 1.
 * Throws a `NotFoundError` if no block opens there, and an `InvalidError` if it is unreadable.
 */
export function addVersion(markdown: string, line: number, version: Partial<Version>): string {
  if (!Number.isInteger(line) || line < 0 || line >= 2 ** 32) {
    throw new TypeError(`line must be a line number, not ${typeof line} ${String(line)}`);
  }
  const json = versionJson(version);
  return engine.transcriptAddVersion(expectString(markdown, "markdown"), line, json);
}

function versionJson(version: Partial<Version>): string {
  if (typeof version !== "object" || version === null || Array.isArray(version)) {
    throw new TypeError(`version must be an object: { ${FIELDS.join(", ")} }`);
  }
  for (const [name, value] of Object.entries(version)) {
    if (value === undefined) continue;
    if (!FIELDS.includes(name)) {
      throw new TypeError(`version has no field ${name}: the fields are ${FIELDS.join(", ")}`);
    }
    expectString(value, `version.${name}`);
  }
  return stringify(version);
}
