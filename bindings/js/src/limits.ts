/** How many lines of a transcript stay in view. `null` turns a limit off. */
export interface Limits {
  /** The first lines of a prompt: 10. */
  promptLines?: number | null | undefined;
  /** The last lines of a response that has no interrupt: 10. */
  responseLines?: number | null | undefined;
  /** The first lines of each of the model's parts of an interrupted response: 4. */
  headLines?: number | null | undefined;
  /** The last lines of each of those parts: 8. */
  tailLines?: number | null | undefined;
  /** The first lines of each of the user's parts: 10. */
  interruptLines?: number | null | undefined;
}

/** How blocks are shown, by `transcript.render` and by the markdown-it plugin. */
export interface DisplayOptions extends Limits {
  /** With `false`, only the limits that are given apply. */
  abridge?: boolean | undefined;
  /** With `false`, unfray adds no colour to code. */
  highlight?: boolean | undefined;
  /** Let images load from other hosts. Otherwise each becomes a link. */
  remoteImages?: boolean | undefined;
}

export const LIMITS = ["promptLines", "responseLines", "headLines", "tailLines", "interruptLines"];
export const DISPLAY_OPTIONS = ["abridge", "highlight", "remoteImages", ...LIMITS];

/** The limits as limits.rs reads them: nothing if none is given, since JSON costs a small page much. */
export function limitsJson(options: DisplayOptions): string {
  const isGiven = Object.keys(options).some((name) => name === "abridge" || name.endsWith("Lines"));
  return isGiven ? JSON.stringify([options.abridge ?? true, options]) : "";
}
