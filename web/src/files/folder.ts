import type { LeftOut } from "../../binding/protocol";
import { call } from "../engine/client";

/** A file or a subfolder, by its path from the folder's own name on. A subfolder's ends with a slash. */
interface Entry {
  name: string;
}

export interface FileEntry extends Entry {
  get: () => Promise<File>;
}

/** What the engine has chosen from a folder. */
export interface Folder {
  name: string;
  files: FileEntry[];
  leftOut: LeftOut[];
  /** The subfolders in which the browser shows nothing. */
  empty: string[];
}

async function select<T extends Entry>(entries: T[]): Promise<{ chosen: T[]; leftOut: LeftOut[] }> {
  const { selection, diagnostics } = await call({ op: "select", entries: entries.map(({ name }) => name) });
  if (!selection) throw new Error(`Nothing was opened: ${diagnostics[0]?.message ?? "the folder cannot be listed"}.`);
  return { chosen: selection.read.flatMap((at) => entries[at] ?? []), leftOut: selection.leftOut };
}

/** The browser's picker gives all the files under a folder at once. */
export async function pickedFolder(picked: File[]): Promise<Folder> {
  const entries = picked.map((file) => ({ name: file.webkitRelativePath, get: () => Promise.resolve(file) }));
  const { chosen, leftOut } = await select(entries);
  return { name: entries[0]?.name.replace(/\/.*/s, "/") ?? "", files: chosen, leftOut, empty: [] };
}

async function children(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = folder.createReader();
  const entries: FileSystemEntry[] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return entries;
    entries.push(...batch);
  }
}

function named(entry: FileSystemEntry): Entry & { entry: FileSystemEntry } {
  return { name: entry.fullPath.slice(1) + (entry.isDirectory ? "/" : ""), entry };
}

/** Lists one level at a time, so that it never goes into a subfolder that does not count. */
export async function droppedFolder(root: FileSystemEntry): Promise<Folder> {
  const sizes = new Map<FileSystemEntry, number>();
  let known = [named(root)];
  for (;;) {
    const { chosen, leftOut } = await select(known);
    const unlisted = chosen.filter(({ entry }) => entry.isDirectory && !sizes.has(entry));
    for (const { entry } of unlisted) {
      const found = await children(entry as FileSystemDirectoryEntry);
      sizes.set(entry, found.length);
      known = known.concat(found.map(named));
    }
    if (unlisted.length > 0) continue;
    const files = chosen
      .filter(({ entry }) => entry.isFile)
      .map(({ name, entry }) => ({
        name,
        get: () => new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject)),
      }));
    const empty = chosen.filter(({ entry }) => sizes.get(entry) === 0).map(({ name }) => name);
    return { name: named(root).name, files, leftOut, empty };
  }
}
