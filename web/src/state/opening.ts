import { batch, signal } from "@preact/signals";
import type { Source } from "../../binding/protocol";
import type { Example } from "../files/examples";
import type { Linked } from "../files/link";
import type { Opened } from "../files/read";
import { replace } from "./closed";
import { TYPE } from "./trial";
import {
  freeName,
  hasText,
  newWorkspace,
  origin,
  ownWorkspace,
  show,
  update,
  type Workspace,
  workspace,
  workspaces,
} from "./workspace";

/** Files that wait for the user to say whether they join the open ones or take their place. */
export const arriving = signal<Opened | undefined>();

function asShipped({ sources, set = {} }: Example): Workspace {
  const { [TYPE]: type, ...fields } = set;
  return newWorkspace(sources, { trial: { type, byType: type ? { [type]: fields } : {}, settings: {} } });
}

/** An example keeps its edits until it is reset. */
export function openExample(example: Example): void {
  show(example, workspaces.value.get(example) ?? asShipped(example));
}

export function resetExample(example: Example): void {
  replace(example, asShipped(example));
}

/** The one way in which an example becomes the user's cluster. */
export function keepAsOwn(example: Example): void {
  const kept = { ...workspace.value, isEdited: true };
  batch(() => {
    show(example, asShipped(example));
    replace("own", kept);
  });
}

export function openLink({ document, faults }: Linked): void {
  replace("link", newWorkspace([{ name: "shared.yaml", text: document }], { remarks: faults }));
}

/** A pinned version stays, since the new files may be the next one. */
export function openInstead({ sources, first, leftOut, remarks }: Opened): void {
  const { pinned } = ownWorkspace();
  replace("own", newWorkspace(sources, { active: first, leftOut, remarks, pinned, isEdited: true }));
}

/** A file takes the place of the one of its name, and a folder that of all that came from a folder of its name. */
export function openBeside({ sources, first, folders, leftOut, remarks }: Opened): void {
  const own = ownWorkspace();
  const isOutside = (name: string): boolean => !folders.some((folder) => name.startsWith(folder));
  const earlier = own.files.filter((file) => hasText(file) || file.fromFolder);
  const byName = new Map(sources.map((source) => [source.name, source]));
  const kept = earlier.filter(({ name }) => isOutside(name)).map((file) => byName.get(file.name) ?? file);
  const next = {
    ...own,
    files: [...new Set([...kept, ...sources])],
    order: own.order.filter((name) => !byName.has(name) || kept.some((file) => file.name === name)),
    active: first,
    leftOut: [...own.leftOut.filter(({ name }) => isOutside(name)), ...leftOut],
    remarks: [...own.remarks.filter(({ path }) => isOutside(path)), ...remarks],
  };
  if (earlier.every((file) => next.files.includes(file))) show("own", next);
  else replace("own", next);
}

export function open(opened: Opened): void {
  if (opened.sources.length === 0) return;
  if (origin.value === "own" && ownWorkspace().files.some(hasText)) arriving.value = opened;
  else openInstead(opened);
}

/** Beside an example, a new file starts the user's own cluster, and gets nothing of the example's. */
export function addEmptyFile(): void {
  const to = origin.value === "link" ? "link" : "own";
  const current = workspaces.value.get(to) ?? ownWorkspace();
  if (!current.files.some(hasText)) {
    show(to, current);
    return;
  }
  const file = { name: freeName("extra.yaml", current.files), text: "" };
  show(to, { ...current, files: [...current.files, file], active: file.name });
}

/** Text that takes the place of a whole example or link is the user's own cluster, with nothing else in it. */
export function startOwn(text: string): void {
  replace("own", newWorkspace([{ name: "cluster.yaml", text }], { isEdited: true }));
}

export function editFile(file: Source, edited: Source): void {
  update({ files: workspace.value.files.map((other) => (other === file ? edited : other)), isEdited: true });
}
