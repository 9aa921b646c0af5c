// Builds dist/ from the npm package: one CommonJS file, its WebAssembly and the preview's assets.

import { copyFileSync } from "node:fs";
import { buildSync } from "esbuild";

buildSync({
  entryPoints: ["extension.ts"],
  outfile: "dist/extension.cjs",
  bundle: true,
  platform: "node",
  external: ["vscode"],
  // The plugin finds its WebAssembly beside its own file.
  define: { "import.meta.url": "bundleUrl" },
  banner: { js: '"use strict"; const bundleUrl = require("node:url").pathToFileURL(__filename);' },
});

const exported = (name) => new URL(import.meta.resolve(`unfray/${name}`));
const besidePlugin = (path) => new URL(path, exported("markdown-it"));
for (const [name, source] of Object.entries({
  "bindings_bg.wasm": besidePlugin("../wasm/markdown-it/bindings_bg.wasm"),
  "transcript.css": exported("transcript.css"),
  "transcript.js": exported("transcript.js"),
  "LICENSE-APACHE": besidePlugin("../LICENSE-APACHE"),
  "LICENSE-MIT": besidePlugin("../LICENSE-MIT"),
})) {
  copyFileSync(source, `dist/${name}`);
}
