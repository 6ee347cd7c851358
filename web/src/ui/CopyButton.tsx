import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Icon } from "./Icon";

const SHOWN_MS = 2500;
const LABELS = { ready: "Copy", copied: "Copied", refused: "Refused: select it and copy" };
const ICONS = { ready: "copy", copied: "check", refused: "error" } as const;

/** Tells its outcome in place, since a notice would be hidden behind a dialog. */
export function CopyButton({ text, what }: { text: string; what: string }): VNode {
  const [state, setState] = useState<keyof typeof LABELS>("ready");
  useEffect(() => {
    const timer = setTimeout(() => setState("ready"), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [state]);
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(text);
      setState("copied");
    } catch {
      setState("refused");
    }
  };
  return (
    <button aria-label={`Copy ${what}`} onClick={() => void copy()}>
      <Icon name={ICONS[state]} />
      <span aria-live="polite">{LABELS[state]}</span>
    </button>
  );
}
