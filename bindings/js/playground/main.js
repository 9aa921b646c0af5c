import { ExtractError, Extractor, extract } from "unfray";
import { colouredValue, element, markedText, repairRows } from "./draw.js";
import { EXAMPLES } from "./examples.js";

const page = Object.fromEntries(Array.from(document.querySelectorAll("[id]"), (it) => [it.id, it]));
/** The replay's timer, while it plays. */
let playing;

/** @type {() => Extractor} */
function extractor() {
  const options = {
    format: page.format.value,
    partial: page.partial.checked,
    strict: page.strict.checked,
  };
  try {
    const source = page.schema.value.trim();
    const format = source.startsWith("{") ? "json" : "yaml";
    const schema = source ? extract(source, { format, strict: true }) : undefined;
    return new Extractor({ ...options, schema });
  } catch (error) {
    throw new TypeError(
      error instanceof ExtractError ? `in the schema, ${error.message}` : error.message,
    );
  }
}

/**
 * @param {object} state
 * @param {[tint: string, words: string]} state.status
 * @param {Node[]} state.marked
 * @param {unknown} [state.value]
 * @param {string} [state.message]
 * @param {import("./draw.js").Mark[]} [state.repairs]
 */
function show({ status, marked, value, message = "", repairs = [] }) {
  [page.status.className, page.status.textContent] = status;
  // A box shows a last empty line, so its copy must too.
  page.marked.replaceChildren(...marked, "\n");
  page.value.replaceChildren(colouredValue(value));
  page.message.textContent = message;
  page.message.hidden = !message;
  page.repairs.replaceChildren(...repairRows(repairs));
}

function showWhole() {
  const text = page.reply.value;
  stop();
  page.position.max = text.length;
  page.position.value = text.length;
  try {
    const { value, complete, format, span, repairs } = extractor().report(text);
    const count = `${repairs.length || "no"} repair${repairs.length === 1 ? "" : "s"}`;
    const words = `${complete ? "Complete" : "Partial"} · ${format.toUpperCase()} · ${count}`;
    const marked = markedText(text, span, repairs);
    show({ status: [complete ? "good" : "syntax", words], marked, value, repairs });
  } catch ({ kind, message, span, partial }) {
    const marked = markedText(text, [0, text.length], span ? [{ rule: "", span }] : []);
    const words = kind ? `Refused · ${kind}` : "Unusable schema";
    show({ status: ["fault", words], marked, value: partial, message });
  }
}

/** Shows what a stream holds once it has the first `length` characters. */
function showStream(/** @type {number} */ length, /** @type {import("unfray").Stream=} */ given) {
  const text = page.reply.value;
  if (length >= text.length) return showWhole();
  try {
    const stream = given ?? extractor().stream();
    stream.feed(text.slice(given ? page.position.valueAsNumber : 0, length));
    page.position.value = length;
    const marked = [
      text.slice(0, length),
      element("mark", "live"),
      element("span", "unsent", text.slice(length)),
    ];
    show({
      status: ["live", `Streaming · ${length} of ${text.length}`],
      marked,
      value: stream.value,
    });
    return stream;
  } catch {
    // The whole reply has the same fault, and shows it.
    showWhole();
  }
}

function play() {
  const step = Math.max(2, Math.ceil(page.reply.value.length / 250));
  const stream = showStream(0);
  if (!stream) return;
  playing = setInterval(() => showStream(page.position.valueAsNumber + step, stream), 25);
  page.replay.textContent = "Pause";
}

function stop() {
  playing = clearInterval(playing);
  page.replay.textContent = "Replay as a stream";
}

/** Picks out the marks of the rule under the pointer or the focus. */
function choose(/** @type {Event} */ { type, target }) {
  const rule = type.endsWith("out") ? undefined : target.closest("li")?.dataset.rule;
  for (const mark of page.marked.querySelectorAll("[data-rules]")) {
    mark.classList.toggle("chosen", mark.dataset.rules.split(" ").includes(rule));
  }
}

/** @param {Element} [pressed] */
function press(pressed) {
  for (const button of page.examples.children) button.ariaPressed = button === pressed;
}

for (const [name, { reply, schema }] of Object.entries(EXAMPLES)) {
  const button = page.examples.appendChild(element("button", "", name));
  button.addEventListener("click", () => {
    [page.reply.value, page.schema.value] = [reply, schema];
    press(button);
    showWhole();
  });
}
for (const id of ["reply", "schema", "partial", "strict", "format"]) {
  page[id].addEventListener("input", showWhole);
}
for (const type of ["pointerover", "pointerout", "focusin", "focusout"]) {
  page.repairs.addEventListener(type, choose);
}
page.reply.addEventListener("input", () => press());
page.replay.addEventListener("click", () => (playing ? stop() : play()));
page.position.addEventListener("input", () => {
  stop();
  showStream(page.position.valueAsNumber);
});
page.examples.firstChild.click();
