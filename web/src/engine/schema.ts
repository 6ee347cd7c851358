import { signal } from "@preact/signals";
import { call } from "./client";

/** The part of JSON Schema that the engine's schema uses. */
export interface Schema {
  $ref?: string;
  $defs?: Record<string, Schema>;
  description?: string;
  type?: string | string[];
  const?: unknown;
  enum?: unknown[];
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  items?: Schema;
  oneOf?: Schema[];
  anyOf?: Schema[];
  allOf?: Schema[];
}

/** A way down a document: into a list, or into a field of an object, whose `type` field may narrow its schema. */
export type PathStep = "item" | { key: string; siblingType?: string };

export interface Choice {
  name: string;
  description?: string;
}

const schema = signal<Schema>({});

export async function loadSchema(): Promise<void> {
  if (!schema.peek().properties) schema.value = (await call({ op: "schema" })).schema ?? {};
}

/** A schema and all that it refers to or chooses among. */
function variants(node: Schema | boolean | undefined): Schema[] {
  if (typeof node !== "object") return [];
  const target = node.$ref ? schema.value.$defs?.[node.$ref.replace("#/$defs/", "")] : undefined;
  return [node, ...[target, ...(node.oneOf ?? []), ...(node.anyOf ?? []), ...(node.allOf ?? [])].flatMap(variants)];
}

function ofType(nodes: Schema[], type: string | undefined): Schema[] {
  return nodes.filter((node) => {
    const allowed = values(variants(node.properties?.type));
    return type === undefined || allowed.length === 0 || allowed.some(({ name }) => name === type);
  });
}

function field(nodes: Schema[], key: string): Schema[] {
  return nodes.flatMap(({ properties = {}, additionalProperties }) =>
    variants(Object.hasOwn(properties, key) ? properties[key] : additionalProperties),
  );
}

/** The schemas that a value at `path` may follow. */
export function schemasAt(path: PathStep[]): Schema[] {
  return path.reduce(
    (nodes, step) =>
      step === "item"
        ? nodes.flatMap((node) => variants(node.items))
        : field(ofType(nodes, step.siblingType), step.key),
    variants(schema.value),
  );
}

/** The same for a path of plain fields, such as `cluster.endpoint.port`. */
export function schemasOf(path: string): Schema[] {
  return schemasAt(path.split(".").map((key) => ({ key })));
}

export function hasType(nodes: Schema[], type: string): boolean {
  return nodes.some((node) => [node.type].flat().includes(type));
}

function distinct(choices: Choice[]): Choice[] {
  return choices.filter(({ name }, index) => choices.findIndex((other) => other.name === name) === index);
}

export function fields(nodes: Schema[], type?: string): Choice[] {
  const entries = ofType(nodes, type).flatMap((node) => Object.entries(node.properties ?? {}));
  return distinct(
    entries.map(([name, node]) => ({
      name,
      description: variants(node).find((variant) => variant.description)?.description,
    })),
  );
}

export function values(nodes: Schema[]): Choice[] {
  const named = nodes.flatMap((node) =>
    (node.enum ?? [node.const])
      .filter((name) => typeof name === "string")
      .map((name) => ({ name, description: node.enum ? undefined : node.description })),
  );
  return distinct(hasType(nodes, "boolean") ? [...named, { name: "true" }, { name: "false" }] : named);
}
