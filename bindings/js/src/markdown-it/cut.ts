/**
 * Puts a field's breaks among markdown-it's tokens. The field was parsed whole, so each element
 * that a break crosses is closed before it and opened again after it.
 */

import type { Token } from "markdown-it";
import type { Break, Origin } from "./layout.js";

export type TokenClass = new (type: string, tag: string, nesting: 0) => Token;

/** An element that has started. */
interface Open {
  token: Token;
  line: number;
  /** Whether an earlier part of it has been written. */
  resumed: boolean;
  /** For an ordered list, the number of its current item. */
  number: number;
  /** For a table, the tokens to repeat after a break. */
  head: Token[] | undefined;
}

/** The most characters of a table's head, or of a fence's info, that are repeated after a break. */
const LONGEST_REPEAT = 2048;

/** A copy of `token` with `changes`. */
export function changed(token: Token, changes: Partial<Token>): Token {
  const copy = new (token.constructor as TokenClass)("", "", 0);
  const attrs = token.attrs?.map((attribute) => [...attribute]) ?? null;
  return Object.assign(copy, token, { attrs }, changes);
}

function lineCount({ map }: Token): number {
  return map ? map[1] - map[0] : 0;
}

export class Cutter {
  readonly #out: Token[] = [];
  /** An element is written only once it has content, so that a cut leaves no empty shell. */
  readonly #stack: Open[] = [];
  /** How many of the stack are open in the output. */
  #written = 0;
  /** The breaks still to come, last first. */
  readonly #breaks: Break[];
  /** The line of the last break, and of the next. */
  #pieceStart = 0;
  #pieceEnd: number;
  readonly #origin: Origin;
  readonly #Token: TokenClass;

  constructor(breaks: Break[], origin: Origin, Token: TokenClass) {
    this.#breaks = breaks.toReversed();
    this.#pieceEnd = breaks[0]?.line ?? Infinity;
    this.#origin = origin;
    this.#Token = Token;
  }

  /** `tokens`, whose maps count from `firstLine`, with the breaks and each block's `data-line`. */
  cut(tokens: Token[], firstLine: number): Token[] {
    let line = 0;
    let headStart = 0;
    for (const token of tokens) {
      if (token.map) line = token.map[0] - firstLine;
      if (token.nesting === 1) {
        if (token.type === "thead_open") headStart = this.#at(line).length;
        this.#start(token, line);
      } else if (token.nesting === -1) {
        this.#end(token, line);
        if (token.type === "thead_close" && this.#breaks.length > 0) this.#keepHead(headStart);
      } else if (token.type === "inline") {
        this.#inline(token, line);
      } else if (token.type === "fence" || token.type === "code_block") {
        this.#code(token, line);
      } else {
        this.#at(line).push(this.#placed(token, line));
      }
    }
    this.#break(Infinity);
    return this.#out;
  }

  #placed(token: Token, line: number): Token {
    if (token.map && !token.hidden) {
      const origin = this.#origin;
      const source = typeof origin === "number" ? origin + line : (origin[line] ?? origin.at(-1));
      token.attrSet("data-line", String(source));
    }
    return token;
  }

  #start(token: Token, line: number): void {
    const list = token.type === "list_item_open" && this.#stack.at(-1);
    if (list) list.number++;
    const first = token.type === "ordered_list_open" ? Number(token.attrGet("start") ?? 1) : 1;
    this.#stack.push({ token, line, resumed: false, number: first - 1, head: undefined });
  }

  #end(token: Token, line: number): void {
    const stack = this.#stack;
    // A host's plugin may lose an opener, as markdown-it-footnote does in nested notes. Its closer
    // would end an element of the page around the block.
    if (stack.at(-1)?.token.tag !== token.tag) return;
    if (this.#written < stack.length && !stack.at(-1)?.resumed) this.#at(line);
    if (this.#written === stack.length) this.#out.push(token);
    stack.pop();
    this.#written = Math.min(this.#written, stack.length);
  }

  #keepHead(start: number): void {
    const table = this.#stack.at(-1);
    if (table) table.head = this.#out.slice(start);
  }

  /** The output, made ready for content that stands on `line`. */
  #at(line: number): Token[] {
    if (this.#pieceEnd <= line) this.#break(line);
    while (this.#written < this.#stack.length) {
      const open = this.#stack[this.#written++] as Open;
      const token = open.resumed ? changed(open.token, {}) : open.token;
      if (token.type === "ordered_list_open" && open.number !== 1) {
        token.attrSet("start", String(open.number));
      } else if (token.type === "list_item_open" && open.resumed) {
        token.attrJoin("class", "ai-continued");
      }
      this.#out.push(this.#placed(token, open.line < this.#pieceStart ? line : open.line));
      if (open.resumed) this.#repeatHead(open);
    }
    return this.#out;
  }

  #repeatHead(table: Open): void {
    const size = table.head?.reduce((sum, token) => sum + token.content.length + 4, 0) ?? 0;
    if (size > LONGEST_REPEAT) table.head = undefined;
    // The repeat stands on no line of its own.
    for (const token of table.head ?? []) {
      this.#out.push(token.map ? changed(token, { attrs: null }) : token);
    }
  }

  #break(line: number): void {
    while (this.#written > 0) {
      const open = this.#stack[--this.#written] as Open;
      const type = open.token.type.replace(/_open$/, "_close");
      this.#out.push(changed(open.token, { type, nesting: -1, attrs: null }));
      open.resumed = true;
    }
    while (this.#breaks.length > 0 && this.#pieceEnd <= line) {
      const token = new this.#Token("ai_break", "", 0);
      token.content = this.#breaks.pop()?.html ?? "";
      this.#out.push(token);
      this.#pieceStart = this.#pieceEnd;
      this.#pieceEnd = this.#breaks.at(-1)?.line ?? Infinity;
    }
  }

  /** Splits a paragraph's text at its line breaks. A cut inside a link or emphasis waits for its end. */
  #inline(token: Token, first: number): void {
    const children = token.children ?? [];
    const end = first + lineCount(token);
    let [start, line, depth] = [0, first, 0];
    this.#at(line);
    for (let index = 0; index < children.length && this.#pieceEnd < end; index++) {
      const { type, nesting } = children[index] as Token;
      depth += nesting;
      if (type !== "softbreak" && type !== "hardbreak") continue;
      if (++line >= this.#pieceEnd && depth === 0) {
        this.#out.push(changed(token, { children: children.slice(start, index) }));
        start = index + 1;
        this.#at(line);
      }
    }
    this.#out.push(start ? changed(token, { children: children.slice(start) }) : token);
  }

  #code(token: Token, first: number): void {
    let line = token.type === "fence" && token.content ? first + 1 : first;
    if (this.#pieceEnd >= first + lineCount(token)) {
      this.#at(line).push(this.#placed(token, first));
      return;
    }
    const lines = token.content.split(/(?<=\n)/);
    const info = token.info.slice(0, LONGEST_REPEAT);
    for (let start = 0; start < lines.length; ) {
      const out = this.#at(line);
      const kept = lines.slice(start, start + this.#pieceEnd - line);
      const piece = changed(token, { content: kept.join(""), info });
      out.push(this.#placed(piece, first < this.#pieceStart ? line : first));
      start += kept.length;
      line += kept.length;
    }
  }
}
