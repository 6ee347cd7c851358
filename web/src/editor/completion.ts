import { type Completion, type CompletionContext, type CompletionResult } from "@codemirror/autocomplete";
import { ensureSyntaxTree } from "@codemirror/language";
import type { EditorState } from "@codemirror/state";
import type { SyntaxNode } from "@lezer/common";
import { type Choice, fields, hasType, type PathStep, schemasAt, values } from "../engine/schema";

const PARSE_BUDGET_MS = 500;
const WORD = /[\w-]*/;

function scalar(state: EditorState, node: SyntaxNode | null): string {
  return node ? state.sliceDoc(node.from, node.to).replace(/^["']|["']$/g, "") : "";
}

function entriesOf(state: EditorState, mapping: SyntaxNode | null): Map<string, SyntaxNode | null> {
  const pairs = mapping?.getChildren("Pair") ?? [];
  return new Map(pairs.map((pair) => [scalar(state, pair.getChild("Key")), pair.lastChild]));
}

function typeOf(state: EditorState, mapping: SyntaxNode | null): string | undefined {
  return scalar(state, entriesOf(state, mapping).get("type") ?? null) || undefined;
}

/** The way from the top of the document down to `node`, or nothing if the document is of another kind. */
function pathTo(state: EditorState, node: SyntaxNode): PathStep[] | undefined {
  const path: PathStep[] = [];
  let top = node;
  for (let above = node.parent; above; above = above.parent) {
    if (above.name.endsWith("Mapping")) top = above;
    if (above.name === "Item") path.unshift("item");
    if (above.name !== "Pair") continue;
    const key = scalar(state, above.getChild("Key"));
    path.unshift({ key, siblingType: key === "type" ? undefined : typeOf(state, above.parent) });
  }
  const kind = entriesOf(state, top).get("kind");
  if (!kind) return path;
  return scalar(state, kind) === "ControlPlaneBalancer" && path.length > 0 ? path.slice(1) : undefined;
}

/** Half-typed YAML parses badly, so the word at the cursor is swapped for `filler`, whose place is then looked up. */
function probe(context: CompletionContext, from: number, filler: string): [EditorState, SyntaxNode] | undefined {
  const { state } = context.state.update({ changes: { from, to: context.pos, insert: filler } });
  const node = ensureSyntaxTree(state, Math.min(state.doc.length, from + 4096), PARSE_BUDGET_MS)?.resolveInner(from, 1);
  return node?.name.endsWith("Literal") ? [state, node] : undefined;
}

function option({ name, description }: Choice, type: string, apply = name): Completion {
  return { label: name, info: description, type, apply };
}

function completeValue(context: CompletionContext, from: number): Completion[] {
  const found = probe(context, from, "_");
  const path = found && found[1].parent?.name !== "Key" && pathTo(...found);
  return path ? values(schemasAt(path)).map((value) => option(value, "enum")) : [];
}

function completeKey(context: CompletionContext, from: number): Completion[] {
  const rest = context.state.sliceDoc(context.pos, context.state.doc.lineAt(from).to);
  const bare = /^["']|^[\w-]*:/.test(rest);
  const [state, node] = probe(context, from, bare ? "_" : "_: _") ?? [];
  const mapping = node?.parent?.name === "Key" ? node.parent.parent?.parent : undefined;
  const path = state && mapping && pathTo(state, mapping);
  if (!path) return [];
  const present = entriesOf(state, mapping);
  const siblingType = typeOf(state, mapping);
  return fields(schemasAt(path), siblingType)
    .filter(({ name }) => !present.has(name))
    .map((field) => {
      const opensBlock =
        mapping.name === "BlockMapping" && hasType(schemasAt([...path, { key: field.name }]), "object");
      return option(field, "property", field.name + (bare ? "" : opensBlock ? ":" : ": "));
    });
}

/** Completes field names and enumerated values from the engine's schema, in YAML and in JSON. */
export function completeFromSchema(context: CompletionContext): CompletionResult | null {
  const from = context.matchBefore(WORD)?.from ?? context.pos;
  const before = context.state.sliceDoc(context.state.doc.lineAt(from).from, from);
  const afterKey = /:\s+["']?$/.test(before);
  if (from === context.pos && !context.explicit && !afterKey) return null;
  const options = [...(afterKey ? [] : completeKey(context, from)), ...completeValue(context, from)];
  return options.length > 0 ? { from, options, validFor: /^[\w-]*$/ } : null;
}

export function awaitsValue({ apply }: Completion): boolean {
  return typeof apply === "string" && apply.endsWith(": ");
}
