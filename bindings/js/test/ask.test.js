// `ask` with the official SDKs against a scripted loopback server, and with plain functions.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { inspect } from "node:util";
import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import OpenAI from "openai";
import { AskError, ask, askStream, ExtractError, TruncatedError } from "unfray";
import { z } from "zod";

const apiKey = "sk-test-0123456789";
const openai = (url) => new OpenAI({ apiKey, baseURL: url, maxRetries: 0 });
const Pet = z.object({
  name: z.string(),
  legs: z.int().refine((n) => n % 2 === 0, "legs pair up"),
});

// For each provider: its client, a whole response, a stream's delta, and a stream's last event.
const WIRE = {
  openai: {
    client: openai,
    whole: (content, cut) => ({
      choices: [{ message: { content }, finish_reason: cut ? "length" : "stop" }],
    }),
    delta: (content) => ({ choices: [{ delta: { content } }] }),
    last: (cut) => ({ choices: [{ delta: {}, finish_reason: cut ? "length" : "stop" }] }),
  },
  "openai-responses": {
    client: openai,
    whole: (text, cut) => ({
      status: cut ? "incomplete" : "completed",
      incomplete_details: cut ? { reason: "max_output_tokens" } : null,
      output: [{ type: "message", content: [{ type: "output_text", text }] }],
    }),
    delta: (delta) => ({ type: "response.output_text.delta", delta }),
    last(cut) {
      const response = this.whole("", cut);
      return { type: `response.${response.status}`, response };
    },
  },
  anthropic: {
    client: (url) => new Anthropic({ apiKey, baseURL: url, maxRetries: 0 }),
    whole: (text, cut) => ({
      content: [{ type: "text", text }],
      stop_reason: cut ? "max_tokens" : "end_turn",
    }),
    delta: (text) => ({ type: "content_block_delta", delta: { type: "text_delta", text } }),
    last: (cut) => ({
      type: "message_delta",
      delta: { stop_reason: cut ? "max_tokens" : "end_turn" },
    }),
  },
  gemini: {
    client: (baseUrl) => new GoogleGenAI({ apiKey, vertexai: false, httpOptions: { baseUrl } }),
    whole: (text, cut) => ({
      candidates: [{ content: { parts: [{ text }] }, finishReason: cut ? "MAX_TOKENS" : "STOP" }],
    }),
    delta: (text) => ({ candidates: [{ content: { parts: [{ text }] } }] }),
    last(cut) {
      return this.whole("", cut);
    },
  },
};

/** A client whose server gives each `[text, ending]` in turn; a number as the ending is a status. */
async function serve(t, provider, script) {
  const wire = WIRE[provider];
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    const [text, ending] = script[requests.push(JSON.stringify(body)) - 1];
    const start = (status, type) => response.writeHead(status, { "content-type": type });
    if (typeof ending === "number") return start(ending, "text/plain").end(text);
    if (!body.stream && !request.url.includes("alt=sse")) {
      return start(200, "application/json").end(JSON.stringify(wire.whole(text, ending === "cut")));
    }
    const events = text.match(/.{1,4}/gsu).map(wire.delta);
    if (ending === "cut" || ending === "stop") events.push(wire.last(ending === "cut"));
    const name = (event) => (event.type ? `event: ${event.type}\n` : "");
    const data = events.map((event) => `${name(event)}data: ${JSON.stringify(event)}\n\n`).join("");
    start(200, "text/event-stream").write(data);
    // An error on a web stream discards what was not read yet.
    if (ending === "drop") setTimeout(() => response.destroy(), 500);
    else if (ending !== "stall") response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return { client: wire.client(`http://127.0.0.1:${server.address().port}`), requests };
}

async function gather(updates) {
  const all = [];
  for await (const update of updates) all.push(structuredClone(update));
  return all;
}

const shown = (updates) => updates.reduce((text, it) => (it.reset ? "" : text) + it.delta, "");

for (const provider of Object.keys(WIRE)) {
  const options = { model: "m", provider };
  const script = [
    ['{"name": "Max", "legs": 3}', "stop"],
    ["😀 {name: 'Rex the Gr", "cut"],
    ["eat', legs: 4}", "stop"],
  ];

  test(`${provider}: re-asks, continues and repairs`, async (t) => {
    const { client, requests } = await serve(t, provider, script);
    const images = [new TextEncoder().encode("GIF89a")];
    const more = { schema: Pet, system: "Be brief.", images, maxTokens: 64, nativeSchema: true };
    const { value, text, rounds, seams } = await ask(client, "A dog.", { ...options, ...more });
    assert.deepEqual(value, { name: "Rex the Great", legs: 4 });
    assert.equal(rounds.map((round) => round.purpose).join(), "ask,reask,continue");
    assert.equal(text.slice(seams[0].offset), script[2][0]);
    for (const words of ["Be brief.", "R0lGODlh", ":64", '"required"', "legs pair up"]) {
      assert.ok(requests[1].includes(words), words);
    }
  });

  test(`${provider}: one value grows across rounds`, async (t) => {
    const { client } = await serve(t, provider, script);
    const updates = await gather(askStream(client, "A dog.", { ...options, schema: Pet }));
    assert.equal(updates.filter((update) => update.reset).length, 1);
    const names = updates.map((update) => update.value?.name);
    assert.ok(names.includes("Max") && names.includes("Rex the Gr"));
    assert.equal(shown(updates), updates.at(-1).answer.text);
    assert.deepEqual(updates.at(-1).answer.value, { name: "Rex the Great", legs: 4 });
  });

  for (const ending of ["end", "drop"]) {
    test(`${provider}: a stream that meets an early ${ending} is continued`, async (t) => {
      const { client } = await serve(t, provider, [
        ["One, tw", ending],
        ["o.", "stop"],
      ]);
      assert.equal(shown(await gather(askStream(client, "Count.", options))), "One, two.");
    });
  }

  for (const status of [401, 200]) {
    test(`${provider}: a ${status} that is no response keeps what came before`, async (t) => {
      const { client } = await serve(t, provider, [
        ["One, tw", "cut"],
        [`Who is ${apiKey}?\x1b[2J`, status],
      ]);
      const error = await ask(client, "Count.", options).catch((error) => error);
      const logged = inspect(error, { depth: null, showHidden: true });
      assert.ok(error instanceof AskError && !(error instanceof ExtractError), logged);
      assert.ok(!logged.includes(apiKey) && !logged.includes("\x1b"), logged);
      assert.deepEqual([error.kind, error.answer.text], ["provider", "One, tw"]);
    });
  }

  test(`${provider}: a signal ends a stalled stream`, async (t) => {
    const { client } = await serve(t, provider, [["One", "stall"]]);
    const controller = new AbortController();
    const read = async () => {
      for await (const _ of askStream(client, "Count.", {
        ...options,
        signal: controller.signal,
      })) {
        setTimeout(() => controller.abort("enough"));
      }
    };
    await assert.rejects(read, (error) => error.cause === "enough" && error.answer.text === "One");
  });
}

const model = (...results) => {
  return async () => results.shift();
};

test("a function may give text, a pair, a response or a stream", async () => {
  const call = model(
    ["[1, ", "length"],
    WIRE.gemini.whole("2, ", true),
    ["9007199254740993", "]"].values(),
  );
  assert.deepEqual((await ask(call, "Go.", { format: "json" })).value, [1, 2, 9007199254740993n]);
  assert.equal((await ask(model("😀".split("").values()), "Go.")).text, "😀");
  assert.equal((await ask(model("Paris"), [{ role: "user", content: "Go." }])).text, "Paris");
});

test("a cut reply is an error, or with `partial` a result that says so", async () => {
  const options = { format: "json", maxRounds: 1 };
  const error = await ask(model(["[1, 2", "length"]), "Go.", options).catch((error) => error);
  assert.ok(error instanceof AskError && error instanceof TruncatedError);
  assert.deepEqual([error.name, error.kind, error.partial], ["AskError", "truncated", [1]]);
  const answer = await ask(model(["[1, 2", "length"]), "Go.", { ...options, partial: true });
  assert.deepEqual([answer.value, answer.complete], [[1], false]);
});

test("wrong usage is a TypeError", async () => {
  await assert.rejects(
    ask(model(), "Go.", { maxToken: 5 }),
    /TypeError.*maxToken .*schema.*maxTokens/,
  );
  await assert.rejects(ask(model(["a", "b", "c"]), "Go."), /TypeError.*an iterator/);
  await assert.rejects(ask({}, "Go."), /TypeError.*the client must be/);
  await assert.rejects(ask(model(), [{ role: "tool", content: "7" }]), /TypeError.*role/);
});

test("a cause is kept, unless a key is anywhere in it", async (t) => {
  process.env.GEMINI_API_KEY = apiKey;
  t.after(() => delete process.env.GEMINI_API_KEY);
  for (const key of ["none", apiKey]) {
    const thrown = new Error("Refused", { cause: { headers: new Headers({ key }) } });
    const error = await ask(() => Promise.reject(thrown), "Go.").catch((error) => error);
    assert.equal(error.cause === thrown, key === "none");
    assert.match(error.cause.message, /Refused/);
  }
});

test("a signal ends a call that takes no notice of it", async () => {
  const never = () => new Promise(() => {});
  async function* stuck() {
    yield "One";
    await never();
  }
  for (const [call, check] of [[never], [stuck], [model("One"), never]]) {
    const controller = new AbortController();
    setTimeout(() => controller.abort("enough"), 20);
    const asked = ask(call, "Go.", { signal: controller.signal, check });
    await assert.rejects(asked, { kind: "provider", cause: "enough" });
  }
});

test("a check's objection is asked about", async () => {
  const check = async ({ value: [n] }) => {
    if (n === 1) throw new Error("one is too few");
    return n === 2 ? "two is too few" : n !== 3;
  };
  const call = model("[1]", "[2]", "[3]", "[1e999]", "[4]");
  const updates = await gather(askStream(call, "Go.", { format: "json", check, maxReasks: 4 }));
  const { value, rounds } = updates.find((update) => update.done).answer;
  assert.deepEqual(value, [4]);
  assert.match(rounds.map((round) => round.error).join(), /^one is.*two is.*check,1e999.*,$/);
  await assert.rejects(ask(model("Paris"), "Go.", { check }), TypeError);
  await assert.rejects(ask(model("Paris"), "Go.", { check: () => ["bad"] }), /must return/);
});
