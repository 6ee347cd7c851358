import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { closed, reopen } from "../state/closed";
import { leftOut, unread } from "../state/unread";
import { update } from "../state/workspace";
import { Dialog } from "../ui/Dialog";

interface Row {
  name: string;
  about?: string;
  action?: { label: string; run: () => void };
}

/** A button that counts some files, and the dialog that names them. */
function FileList({
  title,
  rows,
  children,
}: {
  title: string;
  rows: Row[];
  children: ComponentChildren;
}): VNode | null {
  const [isOpen, setOpen] = useState(false);
  if (rows.length === 0) return null;
  const act = ({ action }: Row): void => {
    setOpen(false);
    action?.run();
  };
  return (
    <>
      <button onClick={() => setOpen(true)}>
        {rows.length.toLocaleString("en")} {title.toLowerCase()}
      </button>
      {isOpen && (
        <Dialog title={title} onClose={() => setOpen(false)}>
          <p>{children}</p>
          <ul class="file-list">
            {rows.map((row) => (
              <li>
                <span class="grow">
                  <code>{row.name}</code> <span class="muted">{row.about}</span>
                </span>
                {row.action && (
                  <button aria-label={`${row.action.label} ${row.name}`} onClick={() => act(row)}>
                    {row.action.label}
                  </button>
                )}
              </li>
            ))}
          </ul>
        </Dialog>
      )}
    </>
  );
}

export function LeftOutFiles(): VNode {
  const isOpen = new Set(unread.value);
  const rows = leftOut.value.map((file) => ({
    name: file.name,
    about: file.why,
    action: isOpen.has(file) ? { label: "Show", run: () => update({ active: file.name }) } : undefined,
  }));
  return (
    <FileList title="Left out" rows={rows}>
      These were in a folder, and have no part in the output. <code>kubectl fairlead</code> passes over the same.
    </FileList>
  );
}

export function ClosedFiles(): VNode {
  const rows = closed.value.map((entry) => ({
    name: entry.label,
    action: { label: "Reopen", run: () => reopen(entry) },
  }));
  return (
    <FileList title="Closed" rows={rows}>
      What you have closed or replaced, the latest first. It is kept until you leave the page.
    </FileList>
  );
}
