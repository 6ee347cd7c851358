// The engine words its help for the command line. A page has no flags, so there a `--set` is a setting.
import type { Diagnostic } from "../../binding/protocol";

const FLAG = /`--set(?: '?([^=`]+)=([^`]*?)'?)?`/g;

export function forThePage(hint: string): string {
  return hint.replace(FLAG, (_, path?: string, value?: string) => {
    if (path === undefined) return "a setting";
    return value ? `the setting \`${path}: ${value}\`` : `an empty setting for \`${path}\``;
  });
}

/** The setting that a hint proposes, without a value that only stands for the user's own. */
export function settingIn(diagnostic: Diagnostic): { path: string; value: string } | undefined {
  const [match] = diagnostic.hint.matchAll(FLAG);
  if (!match) return undefined;
  const [, path = diagnostic.path, value = ""] = match;
  return {
    path: path.replace("[NAME]", `[${diagnostic.host ?? "NAME"}]`),
    value: /^([A-Z]+|\.{3})$/.test(value) ? "" : value,
  };
}
