// Only checked, as a user's code is: the type of a result follows from the schema and options.

import { ask, askStream, type ExtractError, Extractor, extract, extractMany } from "unfray";
import * as lite from "unfray/lite";
import { z } from "zod";

type Same<A, B> =
  (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function is<Wanted>(): <Got>(
  got: Got,
  ...proof: Same<Got, Wanted> extends true ? [] : [never]
) => void;

const schema = z.object({
  name: z.enum(["a", "b"]),
  day: z.string().transform((s) => new Date(s)),
});
type Item = { name: "a" | "b"; day: Date };

is<Item>()(extract("", { schema }));
is<Item[]>()(extract("", { schema, all: true }));
is<Item>()(new Extractor({ schema }).report("").value);
is<(Item | ExtractError)[]>()(extractMany([""], { schema }));
is<unknown>()(extract("", { schema: { type: "object" } }));
is<unknown>()(extract(""));
is<unknown>()(lite.extract(""));
is<string | undefined>()(extract("", { schema, partial: true }).name);
// @ts-expect-error: there is no such option.
extract("", { schema, partal: true });
// @ts-expect-error: lite has no schemas.
lite.extract("", { schema });

const stream = new Extractor({ schema: z.array(schema) }).stream({ items: "", itemSchema: schema });
for await (const update of stream.follow(new Response("").body ?? [])) {
  is<Item[]>()(update.items);
  if (update.done) is<Item[]>()(update.value);
}

is<Item>()((await ask(() => "", "", { schema, check: ({ value }) => value.name === "a" })).value);
const answer = await ask(() => "", "", { schema, partial: true });
// @ts-expect-error: the value may be missing.
answer.value.name;
if (answer.complete) is<Item>()(answer.value);
for await (const update of askStream(() => "", "", { schema })) {
  if (update.done) is<Item>()(update.answer.value);
}
