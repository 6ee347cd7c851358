import type { Diagnostic, LeftOut, Source } from "../../binding/protocol";
import { emptyFolder, hiddenLinks } from "../state/remarks";
import { unreadAmong } from "../state/unread";
import { freeName } from "../state/workspace";
import { droppedFolder, type FileEntry, type Folder, pickedFolder } from "./folder";

/** The engine's limit, applied early so that a wrong file does not freeze the editor. */
export const MAX_INPUT_BYTES = 64 * 1024 * 1024;
const MAX_FILES = 10_000;

/** What came of one drop, or of one choice in a picker. */
export interface Opened {
  sources: Source[];
  /** The name of the one to show. */
  first: string;
  folders: string[];
  leftOut: LeftOut[];
  remarks: Diagnostic[];
}

/** Unlike `Blob.text`, a FileReader follows a byte order mark, and so reads UTF-16 as the kubectl plugin does. */
function decode(bytes: Blob): Promise<string> {
  const reader = new FileReader();
  return new Promise((resolve, reject) => {
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(new Error(reader.error?.message));
    reader.readAsText(bytes, "utf-8");
  });
}

async function textOf({ name, get }: FileEntry): Promise<string> {
  try {
    return await decode((await get()).slice(0, MAX_INPUT_BYTES + 1));
  } catch (cause) {
    throw new Error(`${name} cannot be read, so nothing was opened.`, { cause });
  }
}

/** A folder's main file is near its top, and a key or a note is never the first thing on the screen. */
async function firstOf(sources: Source[]): Promise<string> {
  const unread = new Set((await unreadAmong(sources)).map(({ name }) => name));
  const read = sources.map(({ name }) => name).filter((name) => !unread.has(name));
  const [first] = read.sort((a, b) => a.split("/").length - b.split("/").length);
  if (first === undefined) throw new Error("fairlead reads none of the files in this folder, so nothing was opened.");
  return first;
}

async function read(items: (File | Folder)[]): Promise<Opened> {
  const folders = items.filter((item) => "files" in item);
  const entries = items.flatMap((item) =>
    "files" in item ? item.files : { name: item.name, get: () => Promise.resolve(item) },
  );
  if (entries.length > MAX_FILES) throw new Error("That is over 10,000 files, so nothing was opened.");
  const [sources, leftOut] = [[] as Source[], folders.flatMap((folder) => folder.leftOut)];
  let size = 0;
  for (const entry of entries) {
    const [text, fromFolder] = [await textOf(entry), entry.name.includes("/")];
    if (text.includes("\0")) {
      if (!fromFolder) throw new Error(`${entry.name} is not text, so nothing was opened.`);
      leftOut.push({ name: entry.name, why: "it is not text" });
      continue;
    }
    size += text.length;
    if (size > MAX_INPUT_BYTES) throw new Error("These files hold over 64 MiB, so nothing was opened.");
    sources.push({ name: freeName(entry.name, sources), text, fromFolder });
  }
  return {
    sources,
    first: items.length > 0 ? await firstOf(sources) : "",
    folders: folders.map(({ name }) => name),
    leftOut,
    remarks: folders.flatMap(({ name, empty }) => [hiddenLinks(name), ...empty.map(emptyFolder)]),
  };
}

/** Files in a folder keep their paths, to which some formats give a meaning. */
export async function readPicked(files: File[]): Promise<Opened> {
  return read(files[0]?.webkitRelativePath ? [await pickedFolder(files)] : files);
}

export async function readDrop(drop: DataTransfer): Promise<Opened> {
  // The browser empties a drop at the first `await`.
  const items = Array.from(drop.items, (item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const found: (File | Folder)[] = [];
  for (const { entry, file } of items) {
    if (entry?.isDirectory) found.push(await droppedFolder(entry));
    else if (file) found.push(file);
  }
  return read(found);
}
