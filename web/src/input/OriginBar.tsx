import type { VNode } from "preact";
import type { Example } from "../files/examples";
import { closeAll } from "../state/closed";
import { keepAsOwn, resetExample } from "../state/opening";
import { hasText, origin, ownWorkspace, remarks, sources, update, workspace } from "../state/workspace";
import { ClosedFiles, LeftOutFiles } from "./FileLists";

function OfExample({ example, onStart }: { example: Example; onStart: () => void }): VNode {
  if (workspace.value.isEdited)
    return (
      <>
        <p>An example, with your edits.</p>
        <button onClick={() => keepAsOwn(example)}>Make it mine</button>
        <button onClick={() => resetExample(example)}>Reset</button>
      </>
    );
  return (
    <>
      <p>
        An example. <strong>Paste or drop</strong> your own cluster file, inventory or <code>haproxy.cfg</code>.
      </p>
      {ownWorkspace().files.some(hasText) ? (
        <button onClick={() => (origin.value = "own")}>Your files</button>
      ) : (
        <button onClick={onStart}>Start empty</button>
      )}
    </>
  );
}

/** Says whose files these are. */
export function OriginBar({ onStart }: { onStart: () => void }): VNode {
  const of = origin.value;
  return (
    <div class="bar origin" role="group" aria-label="These files">
      {typeof of === "object" && <OfExample example={of} onStart={onStart} />}
      {of === "link" && <p>From a shared link.</p>}
      {of === "link" && remarks.value.length > 0 && (
        <button title="No edit here can mend them" onClick={() => update({ remarks: [] })}>
          Dismiss the sender's faults
        </button>
      )}
      {of === "own" && <p>Your files.</p>}
      <LeftOutFiles />
      <ClosedFiles />
      {of === "own" && (
        <button disabled={sources.value.length === 0} onClick={closeAll}>
          Close all
        </button>
      )}
    </div>
  );
}
