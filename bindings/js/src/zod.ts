/** What zod needs to be told, for its JSON Schema to refuse nothing that zod itself accepts. */

interface Definition {
  type: string;
  check?: string;
  pattern?: RegExp;
  in?: Part;
  checks?: Part[];
}

interface Part {
  _zod: { def: Definition };
}

/** The `libraryOptions` of zod's JSON Schema. All that they leave out, zod still checks. */
export const ZOD_OPTIONS = {
  // Such as a date.
  unrepresentable: "any",

  override({ zodSchema, jsonSchema }: { zodSchema: Part; jsonSchema: Record<string, unknown> }) {
    const { def } = zodSchema._zod;
    const takesAnything = def.type === "catch" || def.in?._zod.def.type === "transform";
    const checks = [def, ...(def.checks ?? []).map((check) => check._zod.def)];
    // The checks after `trim()` and its like are for the changed text, and JSON Schema has no flags.
    const differs = ({ check, pattern }: Definition) =>
      check === "overwrite" || /[ims]/.test(pattern?.flags ?? "");
    if (takesAnything || (def.type === "string" && checks.some(differs))) {
      for (const keyword of Object.keys(jsonSchema)) {
        if (takesAnything || keyword !== "type") delete jsonSchema[keyword];
      }
    }
  },
};
