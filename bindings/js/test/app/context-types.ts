// Only checked, and with the browser's library alone, which the types of yjs need.

import { ask } from "unfray";
import { assemble } from "unfray/context";

const prompt = assemble(new Uint8Array(2), "");
await ask(() => "", prompt.messages().messages);
prompt.messages("gemini").contents satisfies object[];
