import {
  type Completion,
  type CompletionContext,
  type CompletionResult,
  insertCompletionText,
  startCompletion,
} from "@codemirror/autocomplete";
import { yamlLanguage } from "@codemirror/lang-yaml";
import { ensureSyntaxTree, getIndentUnit, language } from "@codemirror/language";
import type { EditorState } from "@codemirror/state";
import type { SyntaxNode } from "@lezer/common";
import { type Choice, fields, hasType, type PathStep, schemasAt, values } from "../engine/schema";
import { BLANK, entriesOf, pairBefore, pathTo, typeOf } from "./outline";

const PARSE_BUDGET_MS = 500;

/** The word at the cursor, with its part after the cursor. */
interface Word {
  state: EditorState;
  from: number;
  to: number;
}

/** What must be written before and after the word to make it a key or a value there. */
type Frame = [before: string, after: string];

function wordEnd(state: EditorState, at: number): number {
  return at + (/^[\w-]*/.exec(state.sliceDoc(at, state.doc.lineAt(at).to))?.[0].length ?? 0);
}

/** Half-typed YAML parses badly, so the tree is that of the text with a blank, in its frame, for the word. */
function probe({ state: typed, from, to }: Word, [before, after]: Frame): [EditorState, SyntaxNode] | undefined {
  const { state } = typed.update({ changes: { from, to, insert: before + BLANK + after } });
  const at = from + before.length;
  const node = ensureSyntaxTree(state, Math.min(state.doc.length, at + 4096), PARSE_BUDGET_MS)?.resolveInner(at, 1);
  const isBlank = node?.name === "QuotedLiteral" || (node?.name === "Literal" && node.from === at);
  return node && isBlank ? [state, node] : undefined;
}

/** Replaces the whole word. The cursor ends between `head` and `tail`, where more is offered if it `leadsOn`. */
function option({ name, description }: Choice, head: string, tail = "", leadsOn = false): Completion {
  return {
    label: name,
    info: description,
    apply(view, _completion, from, to) {
      const insertion = insertCompletionText(view.state, head + tail, from, wordEnd(view.state, to));
      view.dispatch({ ...insertion, selection: { anchor: from + head.length } });
      if (leadsOn) startCompletion(view);
    },
  };
}

function valuesIn(word: Word, [before, after]: Frame): Completion[] {
  const found = probe(word, [before, after]);
  const path = found && found[1].parent?.name !== "Key" && pathTo(...found);
  return path ? values(schemasAt(path)).map((value) => option(value, before + value.name, after)) : [];
}

/** A line break, to one level inside the key at `at`. */
function lineInside(state: EditorState, at: number): string {
  return `\n${" ".repeat(at - state.doc.lineAt(at).from + getIndentUnit(state))}`;
}

/** What follows a key, up to the cursor and after it, so that its value can be typed at once. */
function opening(path: PathStep[], newLine: string | undefined): Frame {
  const [own, items] = [schemasAt(path), schemasAt([...path, "item"])];
  if (hasType(own, "object")) return newLine ? [`:${newLine}`, ""] : [": {", "}"];
  if (hasType(items, "object") && newLine) return [`:${newLine}- `, ""];
  return hasType(own, "array") ? [": [", "]"] : [": ", ""];
}

/** With no `after`, the key has its colon already. */
function keysIn(word: Word, [before, after]: Frame): Completion[] {
  const [state, node] = probe(word, [before, after]) ?? [];
  const mapping = node?.parent?.name === "Key" ? node.parent.parent?.parent : undefined;
  const path = state && mapping && pathTo(state, mapping);
  if (!path || !node) return [];
  const [present, siblingType] = [entriesOf(state, mapping), typeOf(state, mapping)];
  const newLine = mapping.name === "BlockMapping" ? lineInside(state, node.from) : undefined;
  return fields(schemasAt(path), siblingType)
    .filter(({ name }) => !present.has(name))
    .map((field) => {
      if (!after) return option(field, before + field.name);
      const [head, tail] = opening([...path, { key: field.name, siblingType }], newLine);
      return option(field, before + field.name + head, tail, true);
    });
}

const AS_KEY = `: ${BLANK}`;

/** The ways to read the word's place. The first for which the schema has something counts. */
function readings(word: Word, isAsked: boolean): (() => Completion[])[] {
  const { state, from } = word;
  const pair = pairBefore(state, from);
  if (pair) {
    const space = pair.getChild(":")?.to === from ? " " : "";
    const inside = lineInside(state, pair.from);
    const onThisLine = [() => valuesIn(word, [space, ""]), () => valuesIn(word, [`${space}[`, "]"])];
    // Unasked, these would take the Enter that was meant to start that line.
    const below = [() => keysIn(word, [inside, AS_KEY]), () => keysIn(word, [`${inside}- `, AS_KEY])];
    return isAsked && pair.parent?.name === "BlockMapping" ? [...onThisLine, ...below] : onThisLine;
  }
  const node = probe(word, ["", ""])?.[1];
  if (node?.parent?.name === "Key" && node.parent.nextSibling?.name === ":") return [() => keysIn(word, ["", ""])];
  if (node?.name === "QuotedLiteral") return [() => keysIn(word, ["", ""]), () => valuesIn(word, ["", ""])];
  return [
    () => keysIn(word, ["", AS_KEY]),
    () => keysIn(word, ["- ", AS_KEY]),
    () => valuesIn(word, ["", ""]),
    () => valuesIn(word, ["- ", ""]),
  ];
}

/** Completes field names and enumerated values from the engine's schema, in YAML and in JSON. */
export function completeFromSchema(context: CompletionContext): CompletionResult | null {
  const { state, pos, explicit } = context;
  if (state.facet(language) !== yamlLanguage) return null;
  const from = context.matchBefore(/\w[\w-]*/)?.from ?? pos;
  const awaitsValue = (pairBefore(state, from)?.getChild(":")?.to ?? from) < from;
  if (from === pos && !explicit && !awaitsValue) return null;
  for (const read of readings({ state, from, to: wordEnd(state, pos) }, explicit)) {
    const options = read();
    if (options.length > 0) return { from, options, validFor: /^[\w-]*$/ };
  }
  return null;
}
