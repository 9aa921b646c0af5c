// Builds the page's elements. Pasted text only ever becomes text nodes.

import { describeRule } from "unfray";

/** @typedef {{rule: string, span: [number, number]}} Mark A repair, or a fault with the rule "". */

/** More marks than this would make typing slow. The list of repairs still counts them all. */
const MOST_MARKS = 1000;
const MOST_VALUES = 5000;

/** @type {(tag: string, className: string, ...children: (Node | string)[]) => HTMLElement} */
export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** @type {(rule: string) => string} */
const tint = (rule) => (rule === "" ? "fault" : rule.startsWith("fit-") ? "fit" : "syntax");

/**
 * `text` with its marks, and with all outside `span` dimmed.
 * @type {(text: string, span: [number, number], marks: Mark[]) => Node[]}
 */
export function markedText(text, [from, to], allMarks) {
  // Where marks overlap, the shortest gives the colour.
  const length = ({ span }) => span[1] - span[0];
  const marks = allMarks.slice(0, MOST_MARKS).sort((a, b) => length(a) - length(b));
  const cuts = new Set([0, from, to, text.length, ...marks.flatMap(({ span }) => span)]);
  const mark = (found, content) => {
    const made = element("mark", tint(found[0].rule), ...content);
    made.dataset.rules = found.map(({ rule }) => rule).join(" ");
    return made;
  };
  return [...cuts]
    .sort((a, b) => a - b)
    .flatMap((start, index, sorted) => {
      const piece = text.slice(start, sorted[index + 1]);
      const gaps = marks.filter(({ span }) => span[0] === start && span[1] === start);
      const over = marks.filter(({ span }) => span[0] <= start && start < span[1]);
      const plain = element("span", start < from || start >= to ? "prose" : "", piece);
      return [...(gaps.length ? [mark(gaps, [])] : []), over.length ? mark(over, [piece]) : plain];
    });
}

/**
 * `value` as coloured JSON. A short list of scalars stays on one line.
 * @type {(value: unknown) => DocumentFragment}
 */
export function colouredValue(root) {
  const out = new DocumentFragment();
  let room = MOST_VALUES;
  const isScalar = (value) => value === null || typeof value !== "object";
  const write = (value, indent) => {
    room -= 1;
    if (typeof value === "string")
      return out.append(element("span", "string", JSON.stringify(value)));
    if (isScalar(value)) return out.append(element("span", "scalar", String(value)));
    const [isList, entries] = [Array.isArray(value), Object.entries(value)];
    const isShort = isList && value.every(isScalar) && value.join().length < 40;
    const inner = isShort || entries.length === 0 ? "" : `\n${indent}  `;
    out.append(isList ? "[" : "{");
    for (const [index, [key, member]] of entries.entries()) {
      out.append(index === 0 ? inner : `,${inner || " "}`);
      if (room <= 0) return out.append("…");
      if (!isList) out.append(element("span", "name", JSON.stringify(key)), ": ");
      write(member, `${indent}  `);
    }
    out.append(inner.slice(0, -2) + (isList ? "]" : "}"));
  };
  if (root !== undefined) write(root, "");
  return out;
}

/**
 * One row for each rule that was used.
 * @type {(repairs: Mark[]) => HTMLElement[]}
 */
export function repairRows(repairs) {
  return Array.from(
    Map.groupBy(repairs, ({ rule }) => rule),
    ([rule, { length }]) => {
      const cells = [element("code", "", rule), element("span", "", describeRule(rule))];
      const row = element("li", tint(rule), ...cells, element("small", "", `${length}×`));
      row.dataset.rule = rule;
      row.tabIndex = 0;
      return row;
    },
  );
}
