// Builds dist/: a WebAssembly module for each entry point, then the TypeScript.
//
// Usage: node scripts/build.js [--dev | --quick] [ENTRY...]
//   --dev     unoptimised, for tests while you work
//   --quick   optimised, but without the slow whole-program passes

import { copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { ensureTools, fail, PACKAGE, ROOT, run, TARGET } from "./tools.js";

/** Each is a feature in Cargo.toml, and TypeScript imports it as `#wasm/NAME`. */
const ENTRIES = [
  // One a line.
  "main",
  "lite",
  "context",
  "markdown-it",
];

/** These count bytes, so our own code is optimised for size too. */
const SMALL = ["lite"];
const SHRINKING =
  "-Oz --flatten --rereloop -Oz -Oz --strip-producers --strip-target-features".split(" ");

const DIST = join(PACKAGE, "dist");
// Apart from native builds, which may use another compiler and would evict each other's work.
const TARGET_DIR = resolve(process.env.CARGO_TARGET_DIR ?? join(ROOT, "target"), "js");

// Both load the module on import. Node's has no top-level await, so that `require` can load it.
const LOADERS = {
  "node.js": `import { readFileSync } from "node:fs";
import { initSync } from "./bindings.js";
initSync({ module: readFileSync(new URL("./bindings_bg.wasm", import.meta.url)) });
export * from "./bindings.js";
`,
  "web.js": `import init from "./bindings.js";
await init();
export * from "./bindings.js";
`,
};

/** @type {(entry: string, profile: string) => void} */
function buildModule(entry, profile) {
  const what = ["--package", "unfray-wasm", "--features", entry, "--profile", profile];
  if (SMALL.includes(entry)) what.push("--config", 'profile.wasm.opt-level="z"');
  run("cargo", ["build", "--quiet", ...what, "--target", TARGET, "--target-dir", TARGET_DIR], {
    CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS: "-C target-feature=+simd128",
  });
  const built = join(TARGET_DIR, TARGET, profile === "dev" ? "debug" : profile, "unfray_wasm.wasm");
  const folder = join(DIST, "wasm", entry);
  run("wasm-bindgen", [built, "--target", "web", "--out-dir", folder, "--out-name", "bindings"]);
  if (profile === "wasm") {
    const module = join(folder, "bindings_bg.wasm");
    const passes = SMALL.includes(entry) ? SHRINKING : ["-O2"];
    run("wasm-opt", [module, ...passes, "--output", module]);
  }
  // Nothing here uses the loader's types or `dispose`, which need the DOM and the newest library.
  const types = join(folder, "bindings.d.ts");
  const [exported] = readFileSync(types, "utf8").split("export type InitInput");
  writeFileSync(types, exported.replaceAll("[Symbol.dispose](): void;", ""));
  for (const [name, code] of Object.entries(LOADERS)) writeFileSync(join(folder, name), code);
}

const { values, positionals } = parseArgs({
  options: { dev: { type: "boolean" }, quick: { type: "boolean" } },
  allowPositionals: true,
});
const unknown = positionals.find((entry) => !ENTRIES.includes(entry));
if (unknown) fail(`there is no entry point ${unknown}; choose from ${ENTRIES.join(", ")}`);
const whole = positionals.length === 0;

ensureTools();
if (whole) rmSync(DIST, { recursive: true, force: true });
for (const entry of whole ? ENTRIES : positionals) {
  buildModule(entry, values.dev ? "dev" : values.quick ? "quick" : "wasm");
}
// Checking types needs the declarations of every module.
run("tsc", whole ? [] : ["--noCheck"]);
for (const licence of ["LICENSE-APACHE", "LICENSE-MIT"]) {
  copyFileSync(join(ROOT, licence), join(DIST, licence));
}
for (const asset of ["transcript.css", "transcript.js"]) {
  const source = join(ROOT, "crates/unfray/src/transcript/render/assets", asset);
  copyFileSync(source, join(DIST, `page-${asset}`));
}
