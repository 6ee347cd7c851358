import { gunzipText, gzip } from "./gzip";
import { MAX_INPUT_BYTES } from "./read";

const PREFIX = "#doc=";

/** The document goes in the fragment, which browsers do not send to the server. */
export async function linkTo(document: string): Promise<string> {
  const bytes = new Uint8Array(await (await gzip(document)).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return new URL(PREFIX + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", ""), location.href).href;
}

/** The document in the page's address, if there is one. */
export async function linkedDocument(): Promise<string | undefined> {
  if (!location.hash.startsWith(PREFIX)) return undefined;
  try {
    const binary = atob(location.hash.slice(PREFIX.length).replaceAll("-", "+").replaceAll("_", "/"));
    return await gunzipText(
      Uint8Array.from(binary, (character) => character.charCodeAt(0)),
      MAX_INPUT_BYTES,
    );
  } catch (cause) {
    throw new Error("This link is damaged, perhaps cut short. Ask for it again.", { cause });
  }
}

export function forgetLink(): void {
  history.replaceState(null, "", location.pathname + location.search);
}
