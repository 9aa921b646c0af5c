/** A document as the core takes it apart. layout.rs in the core says what each member means. */

import * as engine from "#wasm/markdown-it";
import { type DisplayOptions, limitsJson } from "../limits.js";

export interface Break {
  line: number;
  html: string;
}

/** The document's line for a field's first line, or for each of its lines. */
export type Origin = number | number[];

export interface Frame {
  line: number;
  lines: { start: number; end: number };
  slots: { before: string; markdown: string; origin: Origin; breaks: Break[] }[];
  after: string;
  /** The block's own lines, which stand between `after` and `end`. */
  source: string;
  end: string;
}

const encoder = new TextEncoder();

/** `markdown`, whose line breaks are LF, with its blocks blanked out, and their frames. */
export function layOut(markdown: string, options: DisplayOptions): [string, Frame[]] {
  const strings = engine.layout(encoder.encode(markdown), limitsJson(options)).split("\0").values();
  const next = () => strings.next().value ?? "";
  const frames: Frame[] = JSON.parse(next()).frames;
  const document = next();

  let line = 0;
  let offset = 0;
  const startOf = (wanted: number) => {
    for (; line < wanted; line++) offset = markdown.indexOf("\n", offset) + 1 || markdown.length;
    return offset;
  };
  for (const frame of frames) {
    for (const slot of frame.slots) {
      slot.before = next();
      slot.markdown = next();
    }
    frame.after = next();
    frame.source = markdown.slice(startOf(frame.lines.start), startOf(frame.lines.end)).trimEnd();
  }
  return [document, frames];
}
