/** Keeps API keys out of errors. */

const VARIABLES = (
  "OPENAI_API_KEY AZURE_OPENAI_API_KEY ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN GEMINI_API_KEY " +
  "GOOGLE_API_KEY"
).split(" ");

/** The client's keys, and the environment's, which a function may be using. */
export function keysOf(client: object): string[] {
  const { apiKey, authToken } = client as Record<string, unknown>;
  const keys = [apiKey, authToken];
  try {
    const { process } = globalThis as { process?: { env: Record<string, unknown> } };
    keys.push(...VARIABLES.map((name) => process?.env[name]));
  } catch {
    // A runtime may forbid reading the environment, and then no function has a key from it.
  }
  return keys.filter((key) => typeof key === "string");
}

/**
 * `error`, or a stand-in if logging it could show what `harmless` takes out. A logger may print all
 * that an error refers to.
 */
export function withoutKeys(error: unknown, harmless: (text: string) => string): unknown {
  const texts: string[] = [];
  // A set's iterator also gives what is added on the way.
  const parts = new Set([error]);
  for (const part of parts) {
    // Only an error's own words are printed with their control characters as they are.
    if (typeof part === "string") texts.push(part.replace(/\p{Cc}/gu, " "));
    if (part instanceof Error) texts.push(`${part.message} ${part.stack}`);
    if (typeof part !== "object" || part === null || ArrayBuffer.isView(part)) continue;
    const fields = Object.values(Object.getOwnPropertyDescriptors(part)).map((it) => it.value);
    const isTable = part instanceof Map || part.constructor?.name?.endsWith("Headers");
    const entries = isTable && Symbol.iterator in part ? (part as Iterable<unknown>) : [];
    for (const inner of [...fields, ...entries]) parts.add(inner);
  }
  const text = texts.join(" ").toWellFormed();
  return harmless(text) === text ? error : new Error(harmless(String(error)));
}
