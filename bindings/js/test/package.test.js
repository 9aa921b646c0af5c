// The packed tarball, installed outside the checkout, as Node, TypeScript and Vite users meet it.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import * as vite from "vite";
import { PACKAGE, ROOT } from "../scripts/tools.js";
import { launch } from "./chromium.js";
import { CASES, outcome } from "./support.js";

const app = fs.mkdtempSync(join(tmpdir(), "unfray-app-"));
after(() => fs.rmSync(app, { recursive: true }));
const run = (command, ...args) => execFileSync(command, args, { cwd: app, encoding: "utf8" });

fs.cpSync(join(PACKAGE, "test", "app"), app, { recursive: true });
fs.writeFileSync(join(app, "package.json"), '{"type": "module"}');
const tarball = run("npm", "pack", "--silent", "--ignore-scripts", PACKAGE).trim();
run("npm", "install", "--silent", "--offline", "--no-audit", "--prefix", app, join(app, tarball));
for (const name of ["zod", "yjs", "@types"]) {
  fs.symlinkSync(join(PACKAGE, "node_modules", name), join(app, "node_modules", name));
}

test("import and require need no set-up, and print nothing", () => {
  const use = "console.log(unfray.extract('{a: 1}').a)";
  for (const entry of ["unfray", "unfray/lite"]) {
    const scripts = {
      module: `import * as unfray from "${entry}"; ${use}`,
      commonjs: `const unfray = require("${entry}"); ${use}`,
    };
    for (const [type, script] of Object.entries(scripts)) {
      const args = [`--input-type=${type}`, "--eval", script];
      const { stdout, stderr } = spawnSync(process.execPath, args, { cwd: app, encoding: "utf8" });
      assert.deepEqual([stdout, stderr], ["1\n", ""]);
    }
  }
});

test("the cases give what the command gives", () => {
  const { Extractor } = createRequire(join(app, "index.js"))("unfray");
  // scripts/test has the command on PATH, from the Python package.
  for (const { id, input, options } of CASES) {
    const args = ["extract", "--report", `--format=${options.format ?? "auto"}`];
    args.push(...["partial", "strict"].filter((flag) => options[flag]).map((flag) => `--${flag}`));
    if (options.schema) {
      fs.writeFileSync(join(app, "schema.json"), JSON.stringify(options.schema));
      args.push("--schema", join(app, "schema.json"));
    }
    const { stdout, error } = spawnSync("unfray", args, { cwd: ROOT, input, encoding: "utf8" });
    assert.ifError(error);
    const report = outcome(() => new Extractor(options).report(input));
    // The command's spans count bytes, and it writes big integers as bare digits.
    const inBytes = (index) => Buffer.byteLength(input.slice(0, index));
    for (const part of [report, report.error, ...(report.repairs ?? [])]) {
      if (part?.span) part.span = part.span.map(inBytes);
    }
    const digits = (_key, value) => (typeof value === "bigint" ? `${value}` : value);
    const quoted = stdout.replace(/"(?:[^"\\]|\\.)*"|[-+.\deE]+/g, (token) =>
      /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token,
    );
    assert.equal(JSON.stringify(report, digits), JSON.stringify(JSON.parse(quoted)), id);
  }
});

test("types follow from the schema, with the browser's library or Node's", () => {
  const options = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022"];
  const tsc = join(PACKAGE, "node_modules", ".bin", "tsc");
  for (const more of [["context-types.ts"], ["--lib", "es2022", "--types", "node"]]) {
    const { stdout, status } = spawnSync(tsc, [...options, ...more, "types.ts"], { cwd: app });
    assert.equal(status, 0, stdout);
  }
});

test("a page with unfray/lite takes at most 120 KB, gzipped", async (t) => {
  const root = join(app, "lite");
  fs.mkdirSync(root);
  const script = 'import * as unfray from "unfray/lite"; globalThis.unfray = unfray;';
  fs.writeFileSync(join(root, "index.html"), `<script type="module">${script}</script>`);
  const { output } = await vite.build({ root, logLevel: "error", build: { write: false } });
  const bytes = output.reduce((sum, file) => sum + gzipSync(file.code ?? file.source).length, 0);
  t.diagnostic(`${bytes} bytes`);
  assert(output.some((file) => file.fileName.endsWith(".wasm")));
  assert(bytes <= 120_000, `${bytes} bytes`);
});

test("Vite builds and serves it with no configuration, and Chromium runs it", async (t) => {
  const address = { host: "127.0.0.1", port: 0 };
  const config = { root: app, logLevel: "error", server: address, preview: address };
  await vite.build(config);
  const browser = await launch();
  t.after(() => browser.close());
  for (const start of [vite.preview, async (it) => (await vite.createServer(it)).listen()]) {
    const server = await start(config);
    t.after(() => server.close());
    const page = await browser.newPage();
    await page.goto(server.resolvedUrls.local[0]);
    assert.equal(await page.textContent("output"), '[{"n":1},{"n":"1"}]');
  }
});
