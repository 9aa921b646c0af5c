/** What both `unfray` and `unfray/lite` export. */

export type { ErrorKind, Span } from "./errors.js";
export { ExtractError, InvalidError, LimitError, NotFoundError, TruncatedError } from "./errors.js";
export type { Repair, Report } from "./extractor.js";
export type { Delta, Stream, Update } from "./stream.js";
