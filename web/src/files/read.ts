import type { Source } from "../../binding/protocol";

/** The engine's limit, applied early so that a wrong file does not freeze the editor. */
export const MAX_INPUT_BYTES = 64 * 1024 * 1024;
const MAX_FILES = 500;

interface NamedFile {
  name: string;
  file: File;
  fromFolder?: boolean;
}

async function decode({ name, file, fromFolder }: NamedFile): Promise<Source[]> {
  const bytes = await file.arrayBuffer();
  try {
    return [{ name, fromFolder, text: new TextDecoder("utf-8", { fatal: true }).decode(bytes) }];
  } catch (cause) {
    if (fromFolder) return [];
    throw new Error(`${name} is not UTF-8 text, so nothing was opened.`, { cause });
  }
}

async function read(files: NamedFile[]): Promise<Source[]> {
  if (files.reduce((size, { file }) => size + file.size, 0) > MAX_INPUT_BYTES) {
    throw new Error("These files hold over 64 MiB, so nothing was opened.");
  }
  return (await Promise.all(files.map(decode))).flat();
}

export function readFiles(files: File[]): Promise<Source[]> {
  return read(files.map((file) => ({ name: file.name, file })));
}

async function children(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = folder.createReader();
  const entries: FileSystemEntry[] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return entries.filter(({ name }) => !name.startsWith("."));
    entries.push(...batch);
  }
}

async function collect(entry: FileSystemEntry, found: NamedFile[]): Promise<void> {
  if (entry.isDirectory) {
    const entries = await children(entry as FileSystemDirectoryEntry);
    for (const child of entries.sort((a, b) => a.name.localeCompare(b.name))) await collect(child, found);
    return;
  }
  if (found.length === MAX_FILES) throw new Error(`That is over ${MAX_FILES} files, so nothing was opened.`);
  const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
  const name = entry.fullPath.slice(1);
  found.push({ name, file, fromFolder: name.includes("/") });
}

/** Reads dropped files and folders. Files in a folder keep their paths, to which some formats give a meaning. */
export async function readDrop(drop: DataTransfer): Promise<Source[]> {
  const entries = Array.from(drop.items, (item) => item.webkitGetAsEntry()).filter((entry) => entry !== null);
  if (!entries.some((entry) => entry.isDirectory)) return readFiles([...drop.files]);
  const found: NamedFile[] = [];
  for (const entry of entries) await collect(entry, found);
  return read(found);
}
