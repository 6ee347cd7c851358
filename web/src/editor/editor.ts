import { acceptCompletion, autocompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { lintGutter, nextDiagnostic, previousDiagnostic, setDiagnostics } from "@codemirror/lint";
import { Compartment, EditorState } from "@codemirror/state";
import { EditorView, highlightActiveLine, highlightActiveLineGutter, keymap, placeholder } from "@codemirror/view";
import { effect } from "@preact/signals";
import type { Location } from "../../binding/protocol";
import { latest } from "../state/rendering";
import { activeFile, activeName, editFile, files, input, type OpenFile } from "../state/workspace";
import { codeView } from "./code-view";
import { awaitsValue, completeFromSchema } from "./completion";
import { languageOf } from "./language";
import { markOf, rangeOf } from "./marks";

const MAX_MARKS = 1000;

const language = new Compartment();
/** The files that are not showing, with their cursors and undo histories. */
const parked = new Map<number, EditorState>();
let shownId: number | undefined;

export const editor = new EditorView();

function stateOf({ id, name, text }: OpenFile): EditorState {
  return EditorState.create({
    doc: text,
    extensions: [
      lintGutter(),
      codeView(`Input file ${name}`),
      language.of(languageOf(text)),
      EditorState.transactionExtender.of(({ docChanged, newDoc, startState }) => {
        const wanted = docChanged && languageOf(newDoc.sliceString(0, 8192));
        return wanted && wanted !== language.get(startState) ? { effects: language.reconfigure(wanted) } : null;
      }),
      history(),
      indentOnInput(),
      bracketMatching(),
      closeBrackets(),
      highlightActiveLine(),
      highlightActiveLineGutter(),
      EditorView.lineWrapping,
      autocompletion({ override: [completeFromSchema], activateOnCompletion: awaitsValue, icons: false }),
      placeholder("Paste a cluster file here, or drop files anywhere on the page."),
      // Tab does not indent, so that it always leads out of the editor.
      keymap.of([
        { key: "Tab", run: acceptCompletion },
        { key: "F8", run: nextDiagnostic, shift: previousDiagnostic },
        ...closeBracketsKeymap,
        ...defaultKeymap,
        ...historyKeymap,
      ]),
      // Dropped files are opened by the page, not pasted at the cursor.
      EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged) editFile(id, state.doc.toString());
      }),
    ],
  });
}

function show(file: OpenFile): void {
  if (file.id === shownId) return;
  if (shownId !== undefined) parked.set(shownId, editor.state);
  for (const id of parked.keys()) if (!files.peek().some((open) => open.id === id)) parked.delete(id);
  shownId = file.id;
  editor.setState(parked.get(file.id) ?? stateOf(file));
  editor.dispatch({ scrollIntoView: true });
}

/** Keeps the editor on the active file, underlined with that file's diagnostics. */
export function connectEditor(): void {
  effect(() => {
    const file = activeFile.value;
    if (!file) return;
    show(file);
    // Until the engine has seen an edit, the old marks move along with the text.
    if (latest.value?.input !== input.value) return;
    const marks = latest.value.response.diagnostics
      .filter(({ location }) => location?.source === file.name)
      .slice(0, MAX_MARKS)
      .flatMap((diagnostic) => (diagnostic.location ? markOf(editor.state.doc, diagnostic, diagnostic.location) : []));
    editor.dispatch(setDiagnostics(editor.state, marks));
  });
}

export function jumpTo(location: Location): void {
  activeName.value = location.source;
  const { from, to } = rangeOf(editor.state.doc, location);
  editor.dispatch({ selection: { anchor: to, head: from }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
  editor.focus();
}
