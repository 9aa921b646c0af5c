// The .vsix in VS Code's real preview, where CODE_SERVER names a code-server to run it in.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { launch } from "../../../bindings/js/test/chromium.js";

const { CODE_SERVER } = process.env;
const skip = !CODE_SERVER && "CODE_SERVER is not set";

/** Starts an editor of its own in `folder`, with the extension installed. Gives its address. */
async function startEditor(t, folder) {
  const own = ["user-data-dir", "extensions-dir", "config"].map(
    (it) => `--${it}=${join(folder, it)}`,
  );
  const env = { ...process.env, XDG_DATA_HOME: folder, EXTENSIONS_GALLERY: "{}" };
  execFileSync(CODE_SERVER, [...own, "--install-extension=unfray-transcripts.vsix"], { env });
  const user = join(folder, "user-data-dir", "User");
  mkdirSync(user, { recursive: true });
  const settings = { "markdown.preview.doubleClickToSwitchToEditor": true };
  writeFileSync(join(user, "settings.json"), JSON.stringify(settings));
  const quiet = ["telemetry", "update-check", "workspace-trust"].map((it) => `--disable-${it}`);
  const args = [...own, ...quiet, "--auth=none", "--bind-addr=127.0.0.1:0"];
  const server = spawn(CODE_SERVER, args, {
    env,
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
  });
  t.after(async () => {
    process.kill(-server.pid);
    await once(server, "exit");
    rmSync(folder, { recursive: true, maxRetries: 5 });
  });
  for await (const line of createInterface(server.stdout)) {
    const port = line.match(/listening on http:\/\/127.0.0.1:(\d+)/)?.[1];
    if (port) return `http://localhost:${port}`;
  }
  throw new Error("code-server did not start");
}

test("the preview shows, searches, copies, follows edits and leads to the source", {
  skip,
}, async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "unfray-"));
  const workspace = join(folder, "workspace");
  mkdirSync(workspace);
  const notes = readFileSync("../../examples/notes.md", "utf8");
  writeFileSync(join(workspace, "notes.md"), notes);
  const browser = await launch();
  t.after(() => browser.close());
  const page = await browser.newPage({
    viewport: { width: 1600, height: 1100 },
    permissions: ["clipboard-read", "clipboard-write"],
  });
  page.setDefaultTimeout(90_000);
  await page.goto(`${await startEditor(t, folder)}/?folder=${workspace}`);
  await page.getByRole("treeitem", { name: "notes.md" }).click();
  await page
    .getByLabel(/Open Preview to the Side/)
    .first()
    .click();
  const preview = page.frameLocator("iframe.webview").frameLocator("#active-frame");

  await preview.getByRole("searchbox").fill("import time");
  assert.equal(await preview.getByText("Wait longer after each failure").isVisible(), true);
  await preview.getByRole("searchbox").fill("");

  // A double click goes to the line that scroll sync has for that place.
  await preview.getByText("Which failures are worth retrying?").dblclick();
  const line = notes.split("Which failures")[0].split("\n").length;
  await page.getByText(`Ln ${line}, `).waitFor();
  await page.keyboard.press("End");
  await page.keyboard.insertText(" Edited.");
  await preview.getByText("retrying? Edited.").waitFor();

  await preview.getByText("Copy raw").first().click();
  await preview.getByText("Copied").waitFor();
  const copied = await page.evaluate(() => navigator.clipboard.readText());
  assert.match(copied, /^:::ai\nversions:.*retrying\? Edited\..*\n:::\n$/s);
});
