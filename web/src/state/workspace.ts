import { batch, computed, signal } from "@preact/signals";
import type { Source } from "../../binding/protocol";
import type { Example } from "../files/examples";
import { forgetLink } from "../files/link";
import { notice } from "./notice";

/** A file in the editor. Its `id` lasts through edits, and keys its undo history. */
export interface OpenFile extends Source {
  id: number;
}

/** Fields to lay over the files, by path. Null unsets one. */
export type Overrides = Record<string, string | null>;

export interface PageInput {
  sources: Source[];
  set: Overrides;
}

export const files = signal<OpenFile[]>([]);
export const activeName = signal("");
export const overrides = signal<Overrides>({});
/** The example that the files are, until one is changed. */
export const example = signal<Example | undefined>();

export const activeFile = computed(() => files.value.find(({ name }) => name === activeName.value) ?? files.value[0]);

export const input = computed<PageInput>(() => ({
  // A tab that was just added is not yet a file in an unknown format.
  sources: files.value
    .filter(({ text }) => text.trim() !== "")
    .map(({ name, text, fromFolder }) => ({ name, text, fromFolder })),
  set: overrides.value,
}));

let nextId = 0;

function withId(source: Source): OpenFile {
  return { ...source, id: nextId++ };
}

/** Changes the set of files. If that drops text of the user's, a notice offers it back. */
function arrange(next: OpenFile[], active: string | undefined, nextOverrides: Overrides, from?: Example): void {
  const before = { files: files.value, active: activeName.value, overrides: overrides.value };
  const dropped = example.value ? [] : before.files.filter((file) => file.text.trim() !== "" && !next.includes(file));
  batch(() => {
    files.value = next.length > 0 ? next : [withId({ name: "cluster.yaml", text: "" })];
    activeName.value = active ?? "";
    overrides.value = nextOverrides;
    example.value = from;
    if (dropped.length === 0) return;
    notice.value = {
      text: `Closed ${dropped.length > 3 ? `${dropped.length} files` : dropped.map(({ name }) => name).join(", ")}.`,
      undo: () => arrange(before.files, before.active, before.overrides),
    };
  });
}

export function replaceFiles(sources: Source[], from?: Example): void {
  arrange(sources.map(withId), sources[0]?.name, from?.set ?? {}, from);
}

export function openExample(chosen: Example): void {
  forgetLink();
  replaceFiles(chosen.sources, chosen);
}

function freeName(wanted: string, taken: Source[]): string {
  let name = wanted;
  for (let number = 2; taken.some((file) => file.name === name); number++) {
    name = wanted.replace(/(\.\w+)?$/, `-${number}$1`);
  }
  return name;
}

/** Opened files take the place of an untouched example, and else join the user's own, replacing those of their names. */
export function openFiles(sources: Source[]): void {
  if (sources.length === 0) return;
  forgetLink();
  const opened: OpenFile[] = [];
  for (const source of sources) opened.push(withId({ ...source, name: freeName(source.name, opened) }));
  const own = example.value ? [] : files.value.filter(({ text }) => text.trim() !== "");
  const updated = own.map((file) => opened.find(({ name }) => name === file.name) ?? file);
  arrange([...new Set([...updated, ...opened])], opened[0]?.name, own.length > 0 ? overrides.value : {});
}

export function addEmptyFile(): void {
  const file = withId({ name: freeName("extra.yaml", files.value), text: "" });
  arrange([...files.value, file], file.name, overrides.value);
}

export function closeFile(name: string): void {
  const rest = files.value.filter((file) => file.name !== name);
  arrange(rest, activeName.value, rest.length > 0 ? overrides.value : {});
}

export function editFile(id: number, text: string): void {
  batch(() => {
    files.value = files.value.map((file) => (file.id === id ? { ...file, text } : file));
    example.value = undefined;
  });
}
