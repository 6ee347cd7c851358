import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import type { Extension } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";

export const colours = HighlightStyle.define([
  { tag: [tags.propertyName, tags.definition(tags.variableName)], class: "syntax-key" },
  { tag: [tags.keyword, tags.heading, tags.labelName, tags.typeName], class: "syntax-keyword" },
  { tag: [tags.string, tags.quote], class: "syntax-string" },
  { tag: [tags.number, tags.bool, tags.atom], class: "syntax-number" },
  { tag: [tags.comment, tags.meta], class: "syntax-comment" },
  { tag: [tags.punctuation], class: "syntax-punctuation" },
]);

/** What the editor and the read-only views share. The colours are in editor.css. */
export function codeView(label: string): Extension {
  return [
    lineNumbers(),
    highlightSpecialChars(),
    highlightSelectionMatches(),
    syntaxHighlighting(colours),
    keymap.of(searchKeymap),
    EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
  ];
}
