/** `unfray/markdown-it`: shows `:::ai` blocks, with their fields rendered by the host's own rules. */

import type { Env, MarkdownIt, Token } from "markdown-it";
import { highlight } from "#wasm/markdown-it";
import { DISPLAY_OPTIONS, type DisplayOptions } from "../limits.js";
import { only } from "../options.js";
import { Cutter, type TokenClass } from "./cut.js";
import { type Frame, layOut } from "./layout.js";
import { parseSafely } from "./safety.js";

export type { DisplayOptions as Options };

/** Marks the `env` of a field, in which `:::ai` is text. */
const IN_FIELD = Symbol("unfray field");

/** The plugin: `markdownit().use(unfray, options)`. It reads the options anew for each document. */
export default function unfray(md: MarkdownIt, given?: DisplayOptions): void {
  const options = only(DISPLAY_OPTIONS, given);
  /** The frames of each parse, by the line that holds their place. */
  const pending = new WeakMap<Token[], Map<number, Frame>>();

  md.core.ruler.before("block", "ai_layout", (state) => {
    if (state.inlineMode || state.env?.[IN_FIELD] || !state.src.includes(":::")) return;
    const [document, frames] = layOut(state.src, options);
    if (frames.length === 0) return;
    state.src = document;
    pending.set(state.tokens, new Map(frames.map((frame) => [frame.line, frame])));
  });

  md.block.ruler.before("table", "ai_block", (state, line) => {
    const start = (state.bMarks[line] ?? 0) + (state.tShift[line] ?? 0);
    const frame = state.src.startsWith(":::ai", start) && pending.get(state.tokens)?.get(line);
    if (!frame) return false;
    const token = state.push("ai_block", "", 0);
    token.map = [frame.lines.start, frame.lines.end];
    token.meta = { frame };
    state.line = line + 1;
    return true;
  });

  md.renderer.rules.ai_break = (tokens, index) => tokens[index]?.content ?? "";

  // Fields are parsed only here, so that their tokens never mix with the document's.
  md.renderer.rules.ai_block = (tokens, index, hostOptions, env) => {
    const token = tokens[index] as Token;
    const frame = token.meta?.frame as Frame;
    const fieldOptions = { ...hostOptions, breaks: true };
    if (options.highlight !== false) fieldOptions.highlight ??= ourHighlight;
    const framed = String(token.attrGet("class")).includes("code-line") ? withCodeLines : String;

    let html = "";
    for (const [number, { before, markdown, origin, breaks }] of frame.slots.entries()) {
      const own = fieldEnv(env, `ai${frame.line}-${number}`);
      // After a blank line, `---` is not front matter, which the host might hide.
      const parsed = parseSafely(md, `\n${markdown}\n`, own, options.remoteImages === true);
      const cut = new Cutter(breaks, origin, token.constructor as TokenClass).cut(parsed, 1);
      html += framed(before) + md.renderer.render(cut, fieldOptions, own);
    }
    return html + framed(frame.after) + escapeHtml(frame.source) + frame.end;
  };
}

/** The host's `env`, but with link references and footnotes of its own. */
function fieldEnv(env: Env | undefined, docId: string): Env {
  return { ...env, references: {}, footnotes: undefined, docId, [IN_FIELD]: true };
}

function ourHighlight(code: string, language: string): string {
  return highlight(code, language) ?? "";
}

/** VS Code's scroll sync follows only this class. In a frame's text, every quote is escaped. */
function withCodeLines(html: string): string {
  return html.replaceAll('" data-line="', ' code-line" data-line="');
}

/** As markdown-it's own, without a call for each match. */
function escapeHtml(text: string): string {
  return text
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replaceAll('"', "&quot;");
}
