import type { Diagnostic, Withheld } from "../../binding/protocol";
import { call } from "../engine/client";
import { linkTo } from "../files/link";
import { diagnostics, latest } from "./rendering";

export interface Shared {
  link: string;
  document: string;
  withheld: Withheld[];
  /** The sender's faults that the document does not give by itself. The link carries their words. */
  carried: Diagnostic[];
  /** Those that only the receiver gets. */
  added: Diagnostic[];
}

/** The faults of each rule that finds more in `found`. Their words cannot be compared: they are for the file at hand. */
function lackedBy(others: Diagnostic[], found: Diagnostic[]): Diagnostic[] {
  const kindOf = ({ code, severity }: Diagnostic): string => `${severity} ${code}`;
  const surplus = new Map<string, number>();
  for (const kind of found.map(kindOf)) surplus.set(kind, (surplus.get(kind) ?? 0) + 1);
  for (const kind of others.map(kindOf)) surplus.set(kind, (surplus.get(kind) ?? 0) - 1);
  const known = new Set(others.map(({ message }) => message));
  return found.filter((fault) => (surplus.get(kindOf(fault)) ?? 0) > 0 && !known.has(fault.message));
}

export async function share(): Promise<Shared> {
  const [input, own] = [latest.value?.input, diagnostics.value];
  const { withheld, output } = await call({ op: "share", format: "text", ...input });
  // The user's own text is never the fallback: only the engine's document is free of secrets.
  if (!withheld || !output) throw new Error("The input cannot be read, so there is nothing to share. Fix it first.");
  const document = output.stdout;
  const received = await call({ op: "render", standIns: true, sources: [{ name: "shared.yaml", text: document }] });
  // An unknown key may be the second half of a password, which the engine has masked in the document.
  const isMasked = ({ code }: Diagnostic): boolean =>
    code === "unknown-field" && received.diagnostics.some((other) => other.code === code);
  const carried = lackedBy(received.diagnostics, own).filter((fault) => !isMasked(fault));
  const link = await linkTo({ document, faults: carried });
  return { link, document, withheld, carried, added: lackedBy(own, received.diagnostics) };
}
