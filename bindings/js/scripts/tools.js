// Finds the tools that the build needs, on PATH or in .tools/, and installs those that are missing.

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const PACKAGE = fileURLToPath(new URL("..", import.meta.url));
export const ROOT = join(PACKAGE, "..", "..");
export const TARGET = "wasm32-unknown-unknown";
const TOOLS = join(ROOT, ".tools");
// conda-forge has no WebAssembly standard library for any earlier Rust that can build the core.
const CONDA_RUST = "1.96.0";

/**
 * Runs a command to its end. Its output goes to standard error, as `npm pack` prints a file name.
 * @param {string} command
 * @param {string[]} args
 * @param {Record<string, string>} env
 */
export function run(command, args, env = {}) {
  if (!attempt(command, args, env)) fail(`${command} ${args[0]} failed`);
}

/** @type {(command: string, args: string[], env?: Record<string, string>) => boolean} */
function attempt(command, args, env) {
  const options = { cwd: PACKAGE, stdio: ["ignore", 2, 2], env: { ...process.env, ...env } };
  return spawnSync(command, args, options).status === 0;
}

/** @type {(command: string, ...args: string[]) => string} */
function outputOf(command, ...args) {
  return spawnSync(command, args, { encoding: "utf8" }).stdout?.trim() ?? "";
}

/** @type {(message: string) => never} */
export function fail(message) {
  console.error(`unfray: ${message}`);
  process.exit(2);
}

/** @param {string} folder */
function preferToolsIn(folder) {
  process.env.PATH = folder + delimiter + process.env.PATH;
}

function hasTarget() {
  return existsSync(outputOf("rustc", "--print", "target-libdir", "--target", TARGET));
}

function ensureRust() {
  const prefix = join(TOOLS, "rust");
  if (hasTarget()) return;
  if (!existsSync(join(prefix, "bin", "rustc"))) {
    if (attempt("rustup", ["target", "add", TARGET]) && hasTarget()) return;
    const packages = [`rust=${CONDA_RUST}`, `rust-std-${TARGET}=${CONDA_RUST}`];
    attempt("micromamba", ["create", "-qy", "-p", prefix, "-c", "conda-forge", ...packages]);
  }
  preferToolsIn(join(prefix, "bin"));
  if (hasTarget()) return;
  fail(
    `the npm package needs Rust with the ${TARGET} target. Install rustup and run ` +
      `\`rustup target add ${TARGET}\`, or install micromamba and run this again.`,
  );
}

function ensureBindgen() {
  const manifest = readFileSync(join(PACKAGE, "Cargo.toml"), "utf8");
  const version = manifest.match(/^wasm-bindgen = "=(.*)"/m)[1];
  const found = () => outputOf("wasm-bindgen", "--version") === `wasm-bindgen ${version}`;
  if (found()) return;
  preferToolsIn(join(TOOLS, "bin"));
  if (found()) return;
  // It runs for a second or two, so an optimised build would never pay for itself.
  const quickly = ["--debug", "--config", "profile.dev.debug=false", "--no-default-features"];
  const what = ["--bin", "wasm-bindgen", `wasm-bindgen-cli@${version}`];
  run("cargo", ["install", "--quiet", "--locked", "--force", "--root", TOOLS, ...quickly, ...what]);
}

function ensurePackages() {
  if (spawnSync("npm", ["ls", "--include=dev"], { cwd: PACKAGE }).status === 0) return;
  // Options of an outer npm command, such as `npm pack --dry-run`, reach this one too.
  run("npm", ["ci", "--include=dev", "--dry-run=false", "--no-audit", "--no-fund"]);
}

/** After this, PATH has cargo with the WebAssembly target, wasm-bindgen, wasm-opt and tsc. */
export function ensureTools() {
  ensurePackages();
  preferToolsIn(join(PACKAGE, "node_modules", ".bin"));
  ensureRust();
  ensureBindgen();
}

if (process.argv[1] === fileURLToPath(import.meta.url)) ensureTools();
