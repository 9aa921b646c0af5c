// Search, copy buttons and the theme switch for rendered `:::ai` blocks.
// The blocks read well without it: hidden lines are plain `details` elements.

(() => {
  /** More matches than this are counted as "more", so that typing stays quick on a long page. */
  const MOST_MATCHES = 5000;
  const root = document.documentElement;

  /**
   * @param {string} label
   * @param {(button: HTMLButtonElement) => void} act
   * @param {string} [name] What a symbol means.
   */
  function button(label, act, name) {
    const element = document.createElement("button");
    element.type = "button";
    element.textContent = label;
    if (name) element.title = element.ariaLabel = name;
    element.addEventListener("click", () => act(element));
    return element;
  }

  /**
   * @param {string} label
   * @param {() => string} text
   */
  function copyButton(label, text) {
    return button(label, async (element) => {
      try {
        await navigator.clipboard.writeText(text());
        element.textContent = "Copied";
      } catch {
        element.textContent = "Clipboard refused";
      }
      setTimeout(() => {
        element.textContent = label;
      }, 1500);
    });
  }

  /** @param {Element} block */
  function htmlOf(block) {
    const copy = /** @type {Element} */ (block.cloneNode(true));
    for (const extra of copy.querySelectorAll(".ai-actions, .ai-source")) extra.remove();
    return copy.outerHTML;
  }

  function addCopyButtons() {
    for (const source of document.querySelectorAll("template.ai-source")) {
      const block = source.parentElement;
      if (!block || block.querySelector(".ai-actions")) continue;
      const actions = document.createElement("div");
      actions.className = "ai-actions";
      actions.append(
        copyButton("Copy raw", () => `${source.getAttribute("data-text")}\n`),
        copyButton("Copy HTML", () => htmlOf(block)),
      );
      block.querySelector("legend")?.after(actions);
    }
  }

  /**
   * Where `query` stands in the page, hidden or not. A match may span elements, as in coloured code.
   * @param {string} query
   */
  function findMatches(query) {
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_ALL, (node) => {
      if (node instanceof Text) return NodeFilter.FILTER_ACCEPT;
      const ours = ".ai-toolbar, .ai-actions, .truncation-marker, legend, script, style";
      const isOurs = node instanceof Element && node.matches(ours);
      return isOurs ? NodeFilter.FILTER_REJECT : NodeFilter.FILTER_SKIP;
    });
    /** @type {{ node: Node, start: number, end: number }[]} */
    const pieces = [];
    let text = "";
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
      const start = text.length;
      text += node.nodeValue;
      pieces.push({ node, start, end: text.length });
    }
    const words = query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+");
    /** @type {StaticRange[]} */
    const matches = [];
    let at = 0;
    for (const { index, 0: found } of text.matchAll(new RegExp(words, "giu"))) {
      while (pieces[at].end <= index) at++;
      const first = pieces[at];
      while (pieces[at].end < index + found.length) at++;
      const range = new StaticRange({
        startContainer: first.node,
        startOffset: index - first.start,
        endContainer: pieces[at].node,
        endOffset: index + found.length - pieces[at].start,
      });
      if (matches.push(range) === MOST_MATCHES) break;
    }
    return matches;
  }

  function searchControls() {
    const input = document.createElement("input");
    input.type = "search";
    input.placeholder = input.ariaLabel = "Search, hidden lines too";
    const count = document.createElement("output");
    /** @type {StaticRange[]} */
    let matches = [];
    let current = 0;
    /** What the search opened, and so closes when it moves on. @type {HTMLDetailsElement[]} */
    let opened = [];

    /** @param {number} step */
    function show(step) {
      for (const details of opened) details.open = false;
      current = matches.length && (current + step + matches.length) % matches.length;
      const match = matches.at(current);
      const ends = match ? [match.startContainer, match.endContainer] : [];
      opened = ends.flatMap((node) => node.parentElement?.closest("details:not([open])") ?? []);
      for (const details of opened) details.open = true;
      CSS.highlights.set("ai-current", match ? new Highlight(match) : new Highlight());
      ends[0]?.parentElement?.scrollIntoView({ block: "center" });
      const total = `${matches.length}${matches.length === MOST_MATCHES ? "+" : ""}`;
      count.value = match ? `${current + 1} of ${total}` : input.value.trim() && "No match";
    }

    input.addEventListener("input", () => {
      matches = input.value.trim() ? findMatches(input.value.trim()) : [];
      CSS.highlights.set("ai-match", new Highlight(...matches));
      CSS.highlights.delete("ai-current");
      current = 0;
      show(0);
    });
    input.addEventListener("keydown", (event) => {
      if (event.key === "Enter") show(event.shiftKey ? -1 : 1);
    });
    const previous = button("↑", () => show(-1), "Previous match");
    return [input, count, previous, button("↓", () => show(1), "Next match")];
  }

  /** @param {HTMLButtonElement} element */
  function toggleHidden(element) {
    const open = element.textContent === "Expand all";
    for (const details of document.querySelectorAll(".ai-hidden")) {
      details.toggleAttribute("open", open);
    }
    element.textContent = open ? "Collapse all" : "Expand all";
  }

  function toggleTheme() {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
  }

  function addToolbar() {
    const isOurPage = root.classList.contains("ai-page");
    if (document.querySelector(".ai-toolbar")) return;
    if (!isOurPage && !document.querySelector(".ai-container")) return;
    const toolbar = document.createElement("div");
    toolbar.className = "ai-toolbar";
    toolbar.role = "search";
    toolbar.append(...searchControls(), button("Expand all", toggleHidden));
    if (isOurPage) toolbar.append(button("Theme", toggleTheme));
    document.body.prepend(toolbar);
  }

  function enhance() {
    addToolbar();
    addCopyButtons();
  }

  function start() {
    enhance();
    // A live preview brings its blocks later, and again after each edit.
    new MutationObserver(enhance).observe(document.body, { childList: true, subtree: true });
  }

  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", start);
  else start();
})();
