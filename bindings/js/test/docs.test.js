// Runs the JavaScript examples of the README and the docs, from the repository's root.

import { execFile } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { PACKAGE, ROOT } from "../scripts/tools.js";

const BLOCK = /^(<!-- not run: .*\n)?(`{3,})(\w*).*\n((?:.*\n)*?)\2$/gm;
// Inside the package, so that an example can import it and its development dependencies by name.
const FOLDER = join(PACKAGE, ".docs_cache");
const docs = readdirSync(ROOT).includes("docs") ? readdirSync(join(ROOT, "docs")) : [];
const pages = docs.filter((name) => name.endsWith(".md")).map((name) => `docs/${name}`);

mkdirSync(FOLDER, { recursive: true });
for (const page of ["README.md", ...pages]) {
  const text = readFileSync(join(ROOT, page), "utf8");
  for (const { 1: skipped, 3: language, 4: code, index } of text.matchAll(BLOCK)) {
    if (skipped || language !== "js") continue;
    const name = `${page}:${text.slice(0, index).split("\n").length}`;
    test(name, async () => {
      const file = join(FOLDER, `${name.replace(/\W/g, "-")}.js`);
      writeFileSync(file, code);
      await promisify(execFile)(process.execPath, [file], { cwd: ROOT });
    });
  }
}
