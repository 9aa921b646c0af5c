// The playground in Chromium. With SCREENSHOT=FILE, this also takes the picture for the docs.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { preview } from "vite";
import { PACKAGE } from "../scripts/tools.js";
import { launch } from "./chromium.js";

const address = { host: "127.0.0.1", port: 0 };
const server = await preview({
  root: PACKAGE,
  build: { outDir: "." },
  preview: address,
  logLevel: "error",
});
const browser = await launch();
after(() => Promise.all([browser.close(), server.close()]));

async function open(t) {
  const page = await browser.newPage({
    viewport: { width: 1280, height: 800 },
    deviceScaleFactor: 1.5,
  });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error));
  t.after(() => assert.deepEqual(faults, []));
  await page.goto(`${server.resolvedUrls.local[0]}playground/`);
  await page.waitForSelector("#status.good");
  return page;
}

test("shows the value, and each repair in the text", async (t) => {
  const page = await open(t);
  if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT });
  const value = JSON.parse(await page.textContent("#value"));
  assert.deepEqual([value.priority, value.users, value.solved], ["high", 12, false]);
  assert.equal(await page.textContent("#marked"), `${await page.inputValue("#reply")}\n`);
  await page.hover("li[data-rule=literal]");
  assert.deepEqual(await page.locator("mark.chosen").allTextContents(), ["False"]);
});

test("each example does what its name says", async (t) => {
  const page = await open(t);
  const wanted = [
    ["YAML", /Complete · YAML/, /"1\.10".*Closes #482/s],
    ["Reasoning", /Complete · JSON/, /\\\\frac.*18446744073709551617/s],
    ["Cut off", /Refused · truncated/, /to the bo"/],
  ];
  for (const [name, status, value] of wanted) {
    await page.getByRole("button", { name }).click();
    assert.match(await page.textContent("#status"), status);
    assert.match(await page.textContent("#value"), value);
  }
  await page.check("#partial");
  assert.match(await page.textContent("#status"), /Partial/);
});

test("pasted text stays text, and a bad schema is named", async (t) => {
  const page = await open(t);
  await page.fill("#schema", "");
  await page.fill("#reply", "<b>🚀</b> {'<i>k</i>': '<img src=x>',}");
  assert.deepEqual(JSON.parse(await page.textContent("#value")), { "<i>k</i>": "<img src=x>" });
  assert.equal(await page.locator("main :is(b, i, img)").count(), 0);
  assert.equal(await page.textContent("[data-rules=trailing-comma]"), ",");
  await page.fill("#schema", '{"type": "thing"}');
  assert.match(await page.textContent("#message"), /schema is not usable/);
});

test("replays the reply as a stream", async (t) => {
  const page = await open(t);
  const whole = await page.textContent("#value");
  await page.fill("#position", String((await page.inputValue("#reply")).indexOf(" on large")));
  assert.deepEqual(JSON.parse(await page.textContent("#value")), { title: "Export fails" });
  await page.click("#replay");
  await page.waitForSelector("#replay:text('Pause')");
  await page.waitForSelector("#status.good");
  assert.equal(await page.textContent("#value"), whole);
});
