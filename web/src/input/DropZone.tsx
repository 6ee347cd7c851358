import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { readDrop } from "../files/read";
import { attempt } from "../state/notice";
import { open } from "../state/opening";
import { Icon } from "../ui/Icon";

/** Takes files dropped anywhere on the page. */
export function DropZone(): VNode | null {
  // Leaving one element comes after entering the next, so the two are counted.
  const [depth, setDepth] = useState(0);
  useEffect(() => {
    const listening = new AbortController();
    const on = (type: "dragenter" | "dragleave" | "dragover" | "drop", act?: (drop: DataTransfer) => void): void => {
      const listener = (event: DragEvent): void => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        act?.(event.dataTransfer);
      };
      addEventListener(type, listener, { signal: listening.signal });
    };
    on("dragenter", () => setDepth((old) => old + 1));
    on("dragleave", () => setDepth((old) => Math.max(0, old - 1)));
    on("dragover");
    on("drop", (drop) => {
      setDepth(0);
      attempt(readDrop(drop).then(open));
    });
    return () => listening.abort();
  }, []);
  if (depth === 0) return null;
  return (
    <div class="drop-zone">
      <Icon name="open" />
      Drop files or a folder. They stay in this browser.
    </div>
  );
}
