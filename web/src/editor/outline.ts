// Where a node of a YAML syntax tree stands in a fairlead document.
import { indentService, syntaxTree } from "@codemirror/language";
import type { EditorState } from "@codemirror/state";
import type { SyntaxNode } from "@lezer/common";
import { fields, type PathStep, schemasAt } from "../engine/schema";

/** Stands for the word that is being completed. */
export const BLANK = "_";

function scalar(state: EditorState, node: SyntaxNode | null): string {
  return node ? state.sliceDoc(node.from, node.to).replace(/^["']|["']$/g, "") : "";
}

export function entriesOf(state: EditorState, mapping: SyntaxNode | null): Map<string, SyntaxNode | null> {
  const pairs = mapping?.getChildren("Pair") ?? [];
  return new Map(pairs.map((pair) => [scalar(state, pair.getChild("Key")), pair.lastChild]));
}

export function typeOf(state: EditorState, mapping: SyntaxNode | null): string | undefined {
  return scalar(state, entriesOf(state, mapping).get("type") ?? null) || undefined;
}

/** Another tool's file, such as Ansible's variables, has keys at its top and none of a document's. */
function isDocument(keys: string[]): boolean {
  const stated = keys.filter((key) => key !== BLANK && !key.startsWith("x-"));
  return stated.length === 0 || fields(schemasAt([])).some(({ name }) => stated.includes(name));
}

/** The way from the top of the document down to `node`, or nothing if the document is of another kind. */
export function pathTo(state: EditorState, node: SyntaxNode): PathStep[] | undefined {
  const path: PathStep[] = [];
  let top = node;
  for (let above = node.parent; above; above = above.parent) {
    if (above.name.endsWith("Mapping")) top = above;
    if (above.name === "Item") path.unshift("item");
    if (above.name !== "Pair") continue;
    const key = scalar(state, above.getChild("Key"));
    path.unshift({ key, siblingType: key === "type" ? undefined : typeOf(state, above.parent) });
  }
  const entries = entriesOf(state, top);
  const kind = entries.get("kind");
  if (!kind) return isDocument([...entries.keys()]) ? path : undefined;
  const [first, ...rest] = path;
  const isInSpec = typeof first === "object" && first.key === "spec";
  return scalar(state, kind) === "ControlPlaneBalancer" && isInSpec ? rest : undefined;
}

/** The pair whose colon is the last thing before `at` on its line. */
export function pairBefore(state: EditorState, at: number): SyntaxNode | undefined {
  const line = state.doc.lineAt(at);
  const end = line.from + state.sliceDoc(line.from, at).trimEnd().length;
  const colon = syntaxTree(state).resolveInner(end, -1);
  return end > line.from && colon.name === ":" && colon.parent?.name === "Pair" ? colon.parent : undefined;
}

/** Enter after a key that has no value yet goes one level in. */
export const indentAfterKey = indentService.of((context, at) => {
  const pair = context.simulatedBreak === at ? pairBefore(context.state, at) : undefined;
  return pair?.parent?.name === "BlockMapping" ? context.column(pair.from, -1) + context.unit : undefined;
});
