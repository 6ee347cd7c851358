import type { Source } from "../../binding/protocol";

export interface Example {
  name: string;
  group: "Documents" | "Imported formats" | "Broken";
  sources: Source[];
  set?: Record<string, string>;
}

/** What an example's format cannot say, and rendering needs. */
const SET: Record<string, Example["set"]> = {
  exoscale: { "cluster.balancer.type": "external", "cluster.endpoint.address": "203.0.113.9" },
};

const texts = import.meta.glob<string>(["../../../examples/*.yaml", "../../../examples/imports/**/*", "!**/*.md"], {
  eager: true,
  query: "?raw",
  import: "default",
});

function collect(): Example[] {
  const byName = new Map<string, Example>();
  for (const [path, text] of Object.entries(texts)) {
    const [, imported, entry = "", inFolder] = /examples\/(imports\/)?([^/]+)(?:\/(.+))?$/.exec(path) ?? [];
    const name = entry.replace(/\.\w+$/, "");
    const group = imported ? "Imported formats" : name === "missing-static-assignment" ? "Broken" : "Documents";
    const key = `${group}/${name}`;
    const example = byName.get(key) ?? { name, group, sources: [], set: SET[name] };
    example.sources.push({ name: inFolder ?? entry, text });
    byName.set(key, example);
  }
  return [...byName.values()].sort((a, b) => a.name.localeCompare(b.name));
}

export const examples = collect();
export const firstExample = examples.find(({ name, group }) => name === "haproxy" && group === "Documents");
