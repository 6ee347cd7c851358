// Writes binding/schema.ts, the TypeScript types of the engine's JSON Schema.
import { compile } from "json-schema-to-typescript";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** The schema lets an optional field be null, which means the same as absent. The engine never sends one. */
function withoutNullFields(key, value) {
  for (const field of key === "properties" ? Object.values(value) : []) {
    if (Array.isArray(field.type)) field.type = field.type.filter((type) => type !== "null");
    if (field.anyOf) field.anyOf = field.anyOf.filter(({ type }) => type !== "null");
  }
  return value;
}

const schema = JSON.parse(readFileSync(join(import.meta.dirname, "../docs/schema.json"), "utf8"), withoutNullFields);
const types = await compile(schema, "Document", {
  bannerComment: "// Generated from docs/schema.json.",
  additionalProperties: false,
  unreachableDefinitions: true,
});
writeFileSync(join(import.meta.dirname, "binding/schema.ts"), types);
