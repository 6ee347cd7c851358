import type { Diagnostic as Mark } from "@codemirror/lint";
import type { Text } from "@codemirror/state";
import { h, render } from "preact";
import type { Diagnostic, Location } from "../../binding/protocol";
import { openRule } from "../state/view";
import { Finding } from "../ui/Finding";

/** The engine counts columns in code points, and JavaScript in UTF-16 units. */
function offset(doc: Text, line: number, column: number): number {
  if (line > doc.lines) return doc.length;
  const { from, text } = doc.line(Math.max(line, 1));
  let units = 0;
  for (let passed = 1; passed < column && units < text.length; passed++) {
    units += (text.codePointAt(units) ?? 0) > 0xffff ? 2 : 1;
  }
  return from + units;
}

export function rangeOf(doc: Text, location: Location): { from: number; to: number } {
  const from = offset(doc, location.line, location.column);
  return { from, to: Math.max(from, offset(doc, location.endLine, location.endColumn)) };
}

export function markOf(doc: Text, diagnostic: Diagnostic, location: Location): Mark {
  return {
    ...rangeOf(doc, location),
    severity: diagnostic.severity === "note" ? "info" : diagnostic.severity,
    message: diagnostic.message,
    renderMessage() {
      const element = document.createElement("div");
      render(h(Finding, { diagnostic }), element);
      return element;
    },
    actions: diagnostic.code ? [{ name: diagnostic.code, apply: () => (openRule.value = diagnostic.code) }] : [],
  };
}
