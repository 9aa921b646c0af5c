// The built extension, with a stand-in for VS Code's settings.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import { compileFunction } from "node:vm";
import markdownit from "markdown-it";

const require = createRequire(import.meta.url);
const manifest = require("../package.json");

function activate(vscode) {
  const file = require.resolve(`../${manifest.main}`);
  const module = { exports: {} };
  const run = compileFunction(readFileSync(file, "utf8"), ["require", "module", "__filename"]);
  run((name) => (name === "vscode" ? vscode : require(name)), module, file);
  return module.exports.activate({ subscriptions: [] });
}

test("the bundle renders with the declared settings, and follows a change", () => {
  const declared = Object.entries(manifest.contributes.configuration.properties);
  const settings = Object.fromEntries(declared.map(([key, it]) => [key.split(".")[2], it.default]));
  const commands = [];
  let onChange;
  const extension = activate({
    commands: { executeCommand: (name) => commands.push(name) },
    workspace: {
      getConfiguration: () => ({ get: () => settings }),
      onDidChangeConfiguration: (listener) => {
        onChange = listener;
      },
    },
  });
  const md = extension.extendMarkdownIt(markdownit());
  const notes = `:::ai\nprompt: |\n${"  line\n".repeat(12)}:::`;
  assert.match(md.render(notes), /\(2 more lines\)/);

  settings.promptLines = 3;
  onChange({ affectsConfiguration: (section) => section === "unfray.transcript" });
  assert.match(md.render(notes), /\(9 more lines\)/);
  assert.deepEqual(commands, ["markdown.preview.refresh"]);
});
