// Times one job in Node and prints {"seconds", "text"}. Usage: node time.mjs JOB UPDATE BUDGET REPLY

import { readFileSync } from "node:fs";
import { getEncoding } from "js-tiktoken";

const [job, path, budget, reply] = process.argv.slice(2);
const update = readFileSync(path);

const ESCAPES = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;",
  "\n": "&#10;",
  "\t": "&#9;",
};
/** @type {(value: unknown, special: RegExp) => string} */
const escaped = (value, special) => String(value).replace(special, (found) => ESCAPES[found]);

/** The XML of each feature, as an app would write it with Yjs alone. */
async function featuresByYjs() {
  const Y = await import("yjs");
  /** @type {(element: import("yjs").XmlElement, indent: string) => string} */
  const xml = (element, indent) => {
    let open = `${indent}<${element.nodeName}`;
    for (const [name, value] of Object.entries(element.getAttributes())) {
      open += ` ${name}="${escaped(value, /[&<>"\n\t]/g)}"`;
    }
    const children = element.toArray();
    if (children.length === 0) return `${open} />\n`;
    const content =
      children[0] instanceof Y.XmlText
        ? escaped(
            children[0]
              .toDelta()
              .map((run) => run.insert)
              .join(""),
            /[&<>]/g,
          )
        : `\n${children.map((child) => xml(child, `${indent}  `)).join("")}${indent}`;
    return `${open}>${content}</${element.nodeName}>\n`;
  };
  return () => {
    const doc = new Y.Doc();
    Y.applyUpdate(doc, update);
    return doc
      .getXmlFragment("features")
      .toArray()
      .map((feature) => xml(feature, "    "));
  };
}

/** @type {() => (text: string) => number} */
function o200k() {
  const encoding = getEncoding("o200k_base");
  return (text) => encoding.encode(text).length;
}

const unfray = () => import("../../bindings/js/dist/context.js");

/** Each does what is not timed, and gives the call that is. */
const JOBS = {
  async yjs() {
    const features = await featuresByYjs();
    return () => `<features>\n${features().join("")}  </features>`;
  },

  // It is handed the features as text, and newer ones have the higher priority.
  async "prompt-tsx"() {
    const { OutputMode, PromptElement, renderPrompt, TextChunk, UserMessage } = await import(
      "@vscode/prompt-tsx"
    );
    const [features, count] = [(await featuresByYjs())(), o200k()];
    const tokenizer = {
      mode: OutputMode.OpenAI,
      tokenLength: (part) => count(part.text),
      countMessageTokens: (message) => count(message.content),
    };
    class Features extends PromptElement {
      render() {
        const chunks = features.map((text, priority) => vscpp(TextChunk, { priority }, text));
        return vscpp(UserMessage, {}, chunks);
      }
    }
    const endpoint = { modelMaxPromptTokens: Number(budget) };
    return async () => (await renderPrompt(Features, {}, endpoint, tokenizer)).messages[0].content;
  },

  // It sets the attributes, with no validation and no preview.
  async "unchecked yjs"() {
    const Y = await import("yjs");
    return () => {
      const [doc, { featureId, attributes }] = [new Y.Doc(), JSON.parse(reply).changes[0]];
      Y.applyUpdate(doc, update);
      const features = doc.getXmlFragment("features").toArray();
      const feature = features.find((element) => element.getAttribute("id") === featureId);
      for (const [name, value] of Object.entries(attributes)) feature.setAttribute(name, value);
      return feature.toString();
    };
  },

  async serialize() {
    const { serialize } = await unfray();
    return () => serialize(update);
  },

  async assemble() {
    const [{ assemble }, countTokens] = [await unfray(), o200k()];
    return () => assemble(update, "", { profile: "cad", budget: Number(budget), countTokens }).text;
  },

  async apply() {
    const { apply } = await unfray();
    return () => apply(update, reply, { profile: "cad" }).preview;
  },
};

const call = await JOBS[job]();
let [seconds, spent, text] = [Infinity, 0, ""];
for (let runs = 0; runs < 1 || (runs < 200 && spent < (seconds < 0.02 ? 0.2 : 1.5)); runs++) {
  const start = process.cpuUsage();
  text = await call();
  const { user, system } = process.cpuUsage(start);
  seconds = Math.min(seconds, (user + system) / 1e6);
  spent += (user + system) / 1e6;
}
console.log(JSON.stringify({ seconds, text }));
