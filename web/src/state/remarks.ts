// What only the page can know. These are listed with the engine's diagnostics, and have no rule's code.
import type { Diagnostic, Severity, Source } from "../../binding/protocol";

function remark(severity: Severity, path: string, message: string, hint: string): Diagnostic {
  return { code: "", severity, path, message, hint };
}

function copyWithoutLinks(folder: string): string {
  return `open a copy that \`cp -rL ${folder.split("/")[0] ?? ""} copy\` makes.`;
}

export function standInAddress(address: string): Diagnostic {
  const message = `the VIP ${address} is made up for this trial, and may be in use on your network`;
  return remark("warning", "cluster.endpoint.address", message, "Give the real one before you use the output.");
}

export function alteredText({ name, text }: Source): Diagnostic[] {
  const at = text.indexOf("\uFFFD");
  if (at < 0) return [];
  const lines = text.slice(0, at).split("\n");
  const [line, column] = [lines.length, Array.from(lines.at(-1) ?? "").length + 1];
  const message = `\`${name}\` is not UTF-8, so some characters were replaced`;
  const location = { source: name, line, column, endLine: line, endColumn: column + 1 };
  return [{ ...remark("warning", "", message, "Save the file as UTF-8."), location }];
}

export function hiddenLinks(folder: string): Diagnostic {
  const message = `a browser does not show symbolic links to a page, so any in \`${folder}\` are left out`;
  return remark("note", folder, message, `If it has any, ${copyWithoutLinks(folder)}`);
}

export function emptyFolder(folder: string): Diagnostic {
  const message = `\`${folder}\` looks empty, as a folder does that holds only symbolic links`;
  return remark("warning", folder, message, `If it holds any, ${copyWithoutLinks(folder)}`);
}
