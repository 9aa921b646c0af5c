/** The layer between a program and a language model: the right value or a clear error. */

export * from "./answer.js";
export * from "./ask.js";
export type { Client, Provider, Send } from "./clients.js";
export * from "./common.js";
export * from "./extract.js";
export * from "./merge.js";
export type { Infer, Schema, StandardSchema } from "./schema.js";
export * as transcript from "./transcript.js";
