/** Keeps a model's Markdown from acting on the page, whatever the host allows its own authors. */

import type { Env, MarkdownIt, Token } from "markdown-it";
import { isLocal, isRefused } from "#wasm/markdown-it";
import { changed } from "./cut.js";

const INERT = new Set(
  "alt checked class colspan dir disabled height id lang rel role rowspan start tabindex target title type width".split(
    " ",
  ),
);

/** The tokens of a field, in which raw HTML and unknown schemes stay text. */
export function parseSafely(
  md: MarkdownIt,
  markdown: string,
  env: Env,
  remoteImages: boolean,
): Token[] {
  const { html } = md.options;
  const { validateLink } = md;
  md.options.html = false;
  md.validateLink = (url) => validateLink.call(md, url) && !isRefused(url);
  try {
    return disarm(md.parse(markdown, env), remoteImages);
  } finally {
    md.options.html = html;
    md.validateLink = validateLink;
  }
}

/** Turns each remote image into a link, and drops the attributes that could run or load something. */
function disarm(tokens: Token[], remoteImages: boolean): Token[] {
  let hasRemoteImage = false;
  for (const token of tokens) {
    if (token.children) token.children = disarm(token.children, remoteImages);
    if (!token.attrs) continue;
    token.attrs = token.attrs.filter(([name, value]) => isInert(token, name, String(value)));
    hasRemoteImage ||= !remoteImages && isRemoteImage(token);
  }
  return hasRemoteImage ? tokens.flatMap((it) => (isRemoteImage(it) ? asLink(it) : it)) : tokens;
}

/** Plugins such as markdown-it-attrs let the text name any attribute. */
function isInert(token: Token, name: string, value: string): boolean {
  if (name === "href") return !isRefused(value);
  if (name === "src") return token.type === "image" && !isRefused(value);
  if (name === "style") return /^text-align:\w+$/.test(value);
  return INERT.has(name) || /^(?:data|aria)-[\w-]+$/.test(name);
}

function isRemoteImage({ type, attrs }: Token): boolean {
  return type === "image" && !!attrs?.some(([name, url]) => name === "src" && !isLocal(`${url}`));
}

function asLink(image: Token): Token[] {
  const href = String(image.attrGet("src"));
  const bare = { attrs: null, children: null, content: "" };
  const open = changed(image, { ...bare, type: "link_open", tag: "a", nesting: 1 });
  open.attrSet("class", "ai-image");
  open.attrSet("href", href);
  return [
    open,
    changed(image, { ...bare, type: "text", tag: "", content: image.content || href }),
    changed(image, { ...bare, type: "link_close", tag: "a", nesting: -1 }),
  ];
}
