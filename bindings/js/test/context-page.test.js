// unfray/context, bundled by Vite and run in real Chromium.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { build, preview } from "vite";
import { PACKAGE } from "../scripts/tools.js";
import { launch } from "./chromium.js";

test("a canvas is a screenshot, and an edit applies", async (t) => {
  const outDir = mkdtempSync(join(tmpdir(), "unfray-"));
  t.after(() => rmSync(outDir, { recursive: true }));
  const config = { root: join(PACKAGE, "test", "canvas"), logLevel: "error", build: { outDir } };
  await build(config);
  const server = await preview({ ...config, preview: { host: "127.0.0.1", port: 0 } });
  t.after(() => server.close());
  const browser = await launch();
  t.after(() => browser.close());

  const page = await browser.newPage();
  await page.goto(server.resolvedUrls.local[0]);
  const result = await (await page.waitForFunction(() => window.result)).jsonValue();
  const red = [512, 256, 255, 0, 0, 255];
  assert.deepEqual(result, { screenshots: [red, red], title: "Blue" });
});
