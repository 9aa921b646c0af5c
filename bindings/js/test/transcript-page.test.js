// The rendered page in real Chromium.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { after, afterEach, before, test } from "node:test";
import markdownit from "markdown-it";
import { transcript } from "unfray";
import unfray from "unfray/markdown-it";
import { launch } from "./chromium.js";

const CODE = Array.from({ length: 14 }, (_, n) => `total = add(${n})`).join("\n");
const BLOCK = transcript.write({
  prompt: 'Add "these" & <those>.',
  model: "adder-1",
  response: `The Secret is here.\n\n\`\`\`python\n${CODE}\n\`\`\`\nNo secret there.`,
});

let browser;
let html = "";
/** What the "other host", a second server of ours, was asked for. */
const fetched = [];
const site = createServer((_, response) =>
  response.setHeader("content-type", "text/html").end(html),
);
const other = createServer((request, response) => {
  fetched.push(request.url);
  response.end();
});
const address = (server) => `http://127.0.0.1:${server.address().port}`;

before(async () => {
  browser = await launch();
  for (const server of [site, other])
    await new Promise((done) => server.listen(0, "127.0.0.1", done));
});

afterEach(() => Promise.all(browser.contexts().map((context) => context.close())));

after(async () => {
  await browser?.close();
  for (const server of [site, other]) server.close();
});

async function open(source, options) {
  html = source;
  const page = await browser.newPage({
    permissions: ["clipboard-read", "clipboard-write"],
    ...options,
  });
  page.on("pageerror", assert.fail);
  await page.goto(address(site));
  return page;
}

/** A host's page, which has no content security policy to fall back on. */
function hosted(body) {
  const asset = (name) => readFileSync(new URL(import.meta.resolve(`unfray/${name}`)), "utf8");
  const head = `<style>${asset("transcript.css")}</style><script>${asset("transcript.js")}</script>`;
  return `<!doctype html><meta charset="utf-8">${head}<body>${body}`;
}

const RENDERERS = {
  page: (notes, options) => transcript.render(notes, options),
  fragment: (notes, options) => hosted(transcript.render(notes, { ...options, fragment: true })),
  plugin: (notes, options) => hosted(markdownit({ html: true }).use(unfray, options).render(notes)),
};

for (const [name, render] of Object.entries(RENDERERS)) {
  test(`${name}: hidden lines open in place`, async () => {
    const page = await open(render(BLOCK));
    const hidden = page.getByText("The Secret is here.");
    assert.equal(await hidden.isVisible(), false);
    await page.getByText("(9 lines above)").click();
    assert.equal(await hidden.isVisible(), true);
    assert.equal((await page.locator("pre").allTextContents()).join(""), `${CODE}\n`);
    await page.getByText("Expand all").click();
    await page.getByText("Collapse all").click();
    assert.equal(await hidden.isVisible(), false);
  });

  test(`${name}: search finds hidden and coloured text`, async () => {
    const page = await open(render(BLOCK));
    const search = page.getByRole("searchbox");
    const state = async () => [
      await page.locator("output").textContent(),
      await page.getByText("The Secret is here.").isVisible(),
    ];
    await search.fill("secret");
    assert.deepEqual(await state(), ["1 of 2", true]);
    await search.press("Enter");
    assert.deepEqual(await state(), ["2 of 2", false]);
    await search.fill("= add(2)");
    assert.deepEqual(await state(), ["1 of 1", true]);
    await search.fill("lines above");
    assert.deepEqual(await state(), ["No match", false]);
  });

  test(`${name}: the buttons copy the block and its HTML`, async () => {
    const page = await open(render(`Notes\n\n${BLOCK}`));
    const copied = async (label) => {
      const button = await page.getByText(label).elementHandle();
      await button.click();
      await page.waitForFunction((element) => element.textContent === "Copied", button);
      return page.evaluate(() => navigator.clipboard.readText());
    };
    assert.equal(await copied("Copy raw"), BLOCK);
    const copy = await copied("Copy HTML");
    assert.match(copy, /^<fieldset class="ai-container".*adder-1.*The Secret is here/s);
    assert.doesNotMatch(copy, /<button|<template/);
  });

  test(`${name}: a planted script does not run, and remote images wait to be asked for`, async () => {
    const planted = [
      "<script>window.ran = 1</script>",
      '"></template></fieldset><img src=x onerror="window.ran = 2">',
      "[click](javascript:window.ran=3)",
      '```"><script>window.ran=4</script>\n</code></pre><script>window.ran = 5</script>\n```',
      `![pixel](${address(other)}/${name})`,
    ].join("\n\n");
    const notes = `${transcript.write({ prompt: planted, model: planted, response: planted })}:::ai\n${planted}`;
    const page = await open(render(notes, { abridge: false }));
    await page.locator(".ai-response").getByText("[click]").click();
    assert.match(
      await page.locator(".ai-response").innerText(),
      /<script>window.ran = 1<\/script>/,
    );
    assert.equal(await page.locator("body :is(script, img)").count(), 0);
    assert.equal(await page.evaluate(() => window.ran), undefined);
    assert.ok(!fetched.includes(`/${name}`));

    await open(render(notes, { remoteImages: true }));
    assert.ok(fetched.includes(`/${name}`));
  });
}

test("the page's policy stops a script that got past the renderer", async () => {
  const injected = '<script>window.ran = 1</script><img src="data:," onerror="window.ran = 2">';
  const ran = async (source) => (await open(source)).evaluate(() => window.ran);
  assert.ok(await ran(hosted(injected)));
  assert.equal(await ran(transcript.render(BLOCK).replace("<main>", injected)), undefined);
});

test("a block that a live preview adds later gets its buttons", async () => {
  const page = await open(hosted(""));
  const fragment = transcript.render(BLOCK, { fragment: true });
  await page.evaluate((block) => document.body.insertAdjacentHTML("beforeend", block), fragment);
  assert.equal(await page.getByText("Copy raw").count(), 1);
});

test("the theme follows the system until it is switched", async () => {
  for (const colorScheme of ["light", "dark"]) {
    const page = await open(transcript.render(BLOCK), { colorScheme });
    const isDark = () =>
      page
        .locator("fieldset")
        .evaluate((it) => getComputedStyle(it).backgroundColor.match(/\d+/)[0] < 128);
    assert.equal(await isDark(), colorScheme === "dark");
    await page.getByText("Theme").click();
    assert.equal(await isDark(), colorScheme === "light");
  }
});
