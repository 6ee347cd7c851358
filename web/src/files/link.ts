import type { Diagnostic, Severity } from "../../binding/protocol";
import { gunzipText, gzip } from "./gzip";
import { MAX_INPUT_BYTES } from "./read";

export interface Linked {
  document: string;
  /** Those of the sender's that the document does not give. */
  faults: Diagnostic[];
}

const SEVERITIES: Severity[] = ["error", "warning", "note"];

async function pack(text: string): Promise<string> {
  const bytes = new Uint8Array(await (await gzip(text)).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

function unpack(packed: string): Promise<string> {
  const binary = atob(packed.replaceAll("-", "+").replaceAll("_", "/"));
  return gunzipText(
    Uint8Array.from(binary, (character) => character.charCodeAt(0)),
    MAX_INPUT_BYTES,
  );
}

/** A fault's place is in a file that the receiver does not have, so it travels as words. */
function asRow({ severity, code, message, hint, location, path }: Diagnostic): string[] {
  return [severity, code, message, hint, location ? `${location.source}:${location.line}` : path];
}

function fromRow(row: unknown[]): Diagnostic {
  const [severity, code = "", message = "", hint = "", place = ""] = row.map(String);
  const known = SEVERITIES.find((word) => word === severity) ?? "error";
  return { severity: known, code, message, hint, path: `in the sender's files${place && `: ${place}`}` };
}

/**
 * All goes in the fragment, which browsers do not send to the server. The document comes last, so that a link which is
 * cut short cannot lose only its faults.
 */
export async function linkTo({ document, faults }: Linked): Promise<string> {
  const first = faults.length > 0 ? `faults=${await pack(JSON.stringify(faults.map(asRow)))}&` : "";
  return new URL(`#${first}doc=${await pack(document)}`, location.href).href;
}

/** What the page's address carries, if anything. */
export async function linked(): Promise<Linked | undefined> {
  const parts = new URLSearchParams(location.hash.slice(1));
  const [document, faults] = [parts.get("doc"), parts.get("faults")];
  if (document === null && faults === null) return undefined;
  try {
    const rows = faults === null ? [] : (JSON.parse(await unpack(faults)) as unknown[][]);
    return { document: await unpack(document ?? ""), faults: rows.map(fromRow) };
  } catch (cause) {
    throw new Error("This link is damaged, perhaps cut short. Ask for it again.", { cause });
  }
}

export function forgetLink(): void {
  history.replaceState(null, "", location.pathname + location.search);
}
