import { batch, signal } from "@preact/signals";
import type { Source } from "../../binding/protocol";
import { names } from "../ui/words";
import { notice } from "./notice";
import {
  freeName,
  hasText,
  newWorkspace,
  type Origin,
  origin,
  show,
  type Workspace,
  workspace,
  workspaces,
} from "./workspace";

/** One file, or a whole workspace. */
export type Closed = { label: string; from: Origin } & ({ file: Source } | { whole: Workspace });

/** All that has left the editor, the latest first. */
export const closed = signal<Closed[]>([]);

function keep(entry: Closed): void {
  closed.value = [entry, ...closed.value];
  notice.value = { text: `Closed ${entry.label}.`, undo: () => reopen(entry) };
}

/** Puts `next` in the place of a workspace, whose text can then be reopened. */
export function replace(of: Origin, next: Workspace): void {
  const whole = workspaces.value.get(of);
  const withText = whole?.files.filter(hasText) ?? [];
  batch(() => {
    if (whole?.isEdited && withText.length > 0)
      keep({ label: names(withText.map(({ name }) => name)), from: of, whole });
    show(of, next);
  });
}

/** Closing an example or a link leads back to the user's own files. */
export function closeAll(): void {
  const of = origin.value;
  batch(() => {
    replace(of, newWorkspace([]));
    if (of !== "own") workspaces.value = new Map([...workspaces.value].filter(([other]) => other !== of));
    origin.value = "own";
  });
}

function orderOf({ order, files }: Workspace): string[] {
  return [...new Set([...order, ...files.map(({ name }) => name)])];
}

export function closeFile(file: Source): void {
  const current = workspace.value;
  const [index, rest] = [current.files.indexOf(file), current.files.filter((other) => other !== file)];
  if (rest.length === 0) {
    closeAll();
    return;
  }
  batch(() => {
    if (hasText(file)) keep({ label: file.name, from: origin.value, file });
    show(origin.value, {
      ...current,
      files: rest,
      order: orderOf(current),
      active: (rest[index] ?? rest.at(-1))?.name ?? "",
      isEdited: true,
    });
  });
}

/** Loses nothing either: a file joins those that are open, and a workspace changes places with the present one. */
export function reopen(entry: Closed): void {
  batch(() => {
    closed.value = closed.value.filter((other) => other !== entry);
    notice.value = undefined;
    if ("whole" in entry) {
      replace(entry.from, entry.whole);
      return;
    }
    const current = workspaces.value.get(entry.from) ?? newWorkspace([]);
    const name = freeName(entry.file.name, current.files);
    const order = [...orderOf(current), name];
    const file = name === entry.file.name ? entry.file : { ...entry.file, name };
    show(entry.from, {
      ...current,
      files: [...current.files, file].sort((a, b) => order.indexOf(a.name) - order.indexOf(b.name)),
      active: name,
      isEdited: true,
    });
  });
}

/** Nothing is stored, so the browser asks before a reload or a closed tab takes the user's text. */
export function askBeforeLeaving(): void {
  addEventListener("beforeunload", (event) => {
    const hasOwnText = [...workspaces.value.values()].some(({ isEdited, files }) => isEdited && files.some(hasText));
    if (hasOwnText || closed.value.length > 0) event.preventDefault();
  });
}
