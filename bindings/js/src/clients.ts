/** The official clients, each as a function from a request's body to its response or stream. */

export type Provider = "openai" | "openai-responses" | "anthropic" | "gemini";

/** The body of a request, in the provider's wire form. */
// biome-ignore lint/suspicious/noExplicitAny: it is passed on to clients that each have their own type
export type Request = Record<string, any>;

/**
 * Calls a model. It gives the provider's response, the text, `[text, finishReason]`, or a stream of
 * the provider's events or of such texts.
 */
export type Send = (request: Request, options: { signal?: AbortSignal }) => unknown;

/** A client of the `openai`, `@anthropic-ai/sdk` or `@google/genai` package, or a function. */
export type Client = Send | object;

type Generate = (parameters: { model: string; contents: unknown; config: Request }) => unknown;

interface Sdk {
  chat?: { completions?: { create: Send } };
  responses?: { create: Send };
  messages?: { create?: Send };
  models?: { generateContent?: Generate; generateContentStream?: Generate };
}

/** The provider's name, and how to call `client`. */
export function adapt(
  client: Client,
  provider: Provider | undefined,
  model: string,
  stream: boolean,
): [Provider, Send] {
  if (typeof client === "function") return [provider ?? "openai", client as Send];
  const [known, send] = recognise(client ?? {}, provider, model, stream);
  if (provider && provider !== known) {
    throw new TypeError(`this client speaks ${known}, not ${provider}`);
  }
  if (!model) throw new TypeError('name the model, as in { model: "…" }');
  return [known, send];
}

function recognise(
  { chat, responses, messages, models }: Sdk,
  provider: Provider | undefined,
  model: string,
  stream: boolean,
): [Provider, Send] {
  if (responses && provider === "openai-responses") {
    return [provider, responses.create.bind(responses)];
  }
  if (chat?.completions) return ["openai", chat.completions.create.bind(chat.completions)];
  if (messages?.create) return ["anthropic", messages.create.bind(messages)];
  const generate = stream ? models?.generateContentStream : models?.generateContent;
  if (!generate) {
    throw new TypeError("the client must be one of OpenAI, Anthropic or Gemini, or a function");
  }
  const send: Send = ({ contents, generationConfig, ...rest }, { signal }) => {
    const config = { ...generationConfig, ...rest, abortSignal: signal };
    return generate.call(models, { model, contents, config });
  };
  return ["gemini", send];
}

/** Whether a connection dropped or stalled, as `fetch` and the SDKs say it. */
export function isConnectionFault(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  const { name, message, code = "", cause } = error as Error & { code?: unknown };
  const words = `${error.constructor.name} ${name} ${code}`;
  return (
    /APIConnection|TimeoutError|UND_ERR_|ECONNRESET|ETIMEDOUT|PREMATURE_CLOSE/.test(words) ||
    (name === "TypeError" && /terminated|network|load failed|input stream/i.test(message)) ||
    // Gemini's SDK, when a stream ends inside an event.
    message.startsWith("Incomplete JSON segment") ||
    (cause !== error && isConnectionFault(cause))
  );
}
