import { yaml } from "@codemirror/lang-yaml";
import { StreamLanguage } from "@codemirror/language";
import { shell } from "@codemirror/legacy-modes/mode/shell";
import type { Extension } from "@codemirror/state";
import { indentAfterKey } from "./outline";

/** One grammar for files of a directive on each line: haproxy, nginx, keepalived, INI, systemd units and tfvars. */
const directives = StreamLanguage.define({
  token(stream) {
    if (stream.eatSpace()) return null;
    const first = stream.pos === stream.string.search(/\S/);
    if (stream.match(/^#.*/) || (first && stream.match(/^(;|!|\/\/).*/))) return "comment";
    if (stream.match(/^"(\\.|[^"\\])*"/)) return "string";
    if (first && stream.match(/^\[[^\]]+\]\s*$/)) return "keyword";
    if (stream.match(/^[{};=,]/)) return "punctuation";
    const start = stream.pos;
    if (!stream.eatWhile(/[^\s{};=,]/)) stream.next();
    if (stream.peek() === "=") return "propertyName";
    if (/^(\d[\d.:/]*(ms|[smhdk])?|\[?[\da-f]*:[\da-f:]*:[\da-f:\]/]*)$/.test(stream.current())) return "number";
    if (!first) return null;
    return start === 0 ? "keyword" : "propertyName";
  },
  languageData: { commentTokens: { line: "#" } },
});

const shellLanguage = StreamLanguage.define(shell);
// JSON is YAML too.
const yamlLanguage = [yaml(), indentAfterKey];

/** Goes by the content, as the engine does, since text of any format may be pasted under any name. */
export function languageOf(text: string): Extension {
  const start = text.slice(0, 8192);
  if (start.startsWith("#!")) return shellLanguage;
  const line = /^[ \t]*([^\s#].*)$/m.exec(start)?.[1] ?? "";
  const isYaml = /^([\w./-]*\s*$|---|%|- |\{|\[\s*($|[{"])|["']?[\w./-]+["']?:(\s|$))/.test(line);
  // A lone word is a key being typed, or a section such as haproxy's `global`, which has directives under it.
  const isSection = /^\w+\s*$/.test(line) && /^\s+\w[\w-]* [^:]/m.test(start);
  return isYaml && !isSection ? yamlLanguage : directives;
}
