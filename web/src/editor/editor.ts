import { acceptCompletion, autocompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { Compartment, EditorState, type Transaction } from "@codemirror/state";
import { EditorView, highlightActiveLine, highlightActiveLineGutter, keymap, placeholder } from "@codemirror/view";
import { effect } from "@preact/signals";
import type { Location, Source } from "../../binding/protocol";
import { editFile, startOwn } from "../state/opening";
import { busy, latest } from "../state/rendering";
import { activeFile, files, origin, update, workspace } from "../state/workspace";
import { codeView } from "./code-view";
import { completeFromSchema } from "./completion";
import { languageOf } from "./language";
import { markOf, rangeOf } from "./marks";

const MAX_MARKS = 1000;
/** Whatever these hold, it is Ansible's variables. */
const VARIABLE_FILE = /(^|\/)(group|host)_vars\//;

const language = new Compartment();
/** The cursors and undo histories of the files that are not showing. An edit makes a new file, so none can be out of date. */
const parked = new WeakMap<Source, EditorState>();
let shown: Source | undefined;

function replacesAll({ changes, startState }: Transaction): boolean {
  let replaced = 0;
  changes.iterChangedRanges((from, to) => (replaced += to - from));
  return replaced > 0 && replaced === startState.doc.length;
}

export const editor = new EditorView({
  dispatchTransactions(transactions, view) {
    const [last, file] = [transactions.at(-1), shown];
    if (last && origin.peek() !== "own" && transactions.some(replacesAll)) {
      startOwn(last.newDoc.toString());
      view.dispatch({ selection: last.newSelection, scrollIntoView: true });
      return;
    }
    view.update(transactions);
    if (!file || !transactions.some(({ docChanged }) => docChanged)) return;
    shown = { ...file, text: view.state.doc.toString() };
    editFile(file, shown);
  },
});

function stateOf({ name, text }: Source): EditorState {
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
      autocompletion({ override: VARIABLE_FILE.test(name) ? [] : [completeFromSchema], icons: false }),
      placeholder("Paste a cluster file here, or drop files anywhere on the page."),
      // Tab does not indent, so that it always leads out of the editor.
      keymap.of([
        { key: "Tab", run: acceptCompletion },
        { key: "F8", run: () => goToFault(1), shift: () => goToFault(-1) },
        ...closeBracketsKeymap,
        ...defaultKeymap,
        ...historyKeymap,
      ]),
      // Dropped files are opened by the page, not pasted at the cursor.
      EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
    ],
  });
}

function show(file: Source): void {
  if (file === shown) return;
  if (shown) parked.set(shown, editor.state);
  shown = file;
  editor.setState(parked.get(file) ?? stateOf(file));
  editor.dispatch({ scrollIntoView: true });
}

/** A field has at most one line that starts at the margin, and a whole file has more. */
function isWholeFile(text: string): boolean {
  return (text.match(/^[^\s#-]/gm)?.length ?? 0) > 1;
}

/** A file that is pasted on an untouched example is the user's own, wherever the cursor is. */
function takePaste(event: ClipboardEvent): void {
  const text = event.clipboardData?.getData("text/plain") ?? "";
  const isUntouched = typeof origin.peek() === "object" && !workspace.peek().isEdited;
  if (!isUntouched || event.target instanceof HTMLInputElement || !isWholeFile(text)) return;
  event.preventDefault();
  event.stopPropagation();
  startOwn(text);
  editor.dispatch({ selection: { anchor: editor.state.doc.length } });
  editor.focus();
}

/** Keeps the editor on the active file, underlined with that file's diagnostics. */
export function connectEditor(): void {
  addEventListener("paste", takePaste, { capture: true });
  effect(() => {
    const file = activeFile.value;
    if (!file) return;
    show(file);
    // Until the engine has seen an edit, the old marks move along with the text.
    if (busy.value || !latest.value) return;
    const marks = latest.value.diagnostics
      .filter(({ location }) => location?.source === file.name)
      .slice(0, MAX_MARKS)
      .flatMap((diagnostic) => (diagnostic.location ? markOf(editor.state.doc, diagnostic, diagnostic.location) : []));
    editor.dispatch(setDiagnostics(editor.state, marks));
  });
}

export function jumpTo(location: Location): void {
  update({ active: location.source });
  const { from, to } = rangeOf(editor.state.doc, location);
  editor.dispatch({ selection: { anchor: to, head: from }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
  editor.focus();
}

/** Goes to the next or the previous fault, in the order of the tabs, and round again after the last. */
function goToFault(direction: 1 | -1): boolean {
  const tabs = new Map(files.value.map(({ name }, index) => [name, index]));
  const tabOf = (name = ""): number => tabs.get(name) ?? 0;
  const places = (latest.value?.diagnostics ?? [])
    .flatMap(({ location }) => location ?? [])
    .sort((a, b) => direction * (tabOf(a.source) - tabOf(b.source) || a.line - b.line || a.column - b.column));
  const { doc, selection } = editor.state;
  const distance = (place: Location): number =>
    tabOf(place.source) - tabOf(shown?.name) || rangeOf(doc, place).from - selection.main.head;
  const isEmpty = ({ column, endColumn }: Location): boolean => column === endColumn;
  const isAhead = (place: Location): boolean =>
    direction * distance(place) > 0 || (distance(place) === 0 && selection.main.empty && !isEmpty(place));
  const next = places.find(isAhead) ?? places[0];
  if (next) jumpTo(next);
  return next !== undefined;
}
