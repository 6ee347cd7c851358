import type { VNode } from "preact";
import type { Opened } from "../files/read";
import { arriving, openBeside, openInstead } from "../state/opening";
import { Dialog } from "../ui/Dialog";
import { Names } from "../ui/Names";

/** Only the user knows whether new files are another cluster, or more of this one. */
export function Arrival(): VNode | null {
  const opened = arriving.value;
  if (!opened) return null;
  const loose = opened.sources.filter(({ fromFolder }) => !fromFolder).map(({ name }) => name);
  const choose = (how: (opened: Opened) => void): void => {
    arriving.value = undefined;
    how(opened);
  };
  return (
    <Dialog title="Another cluster, or more of this one?" onClose={() => (arriving.value = undefined)}>
      <p>
        You are opening <Names of={[...opened.folders, ...loose]} />. What you add is merged with the files that are
        open. What you replace can be reopened.
      </p>
      <div class="choices">
        <button class="primary" autofocus onClick={() => choose(openInstead)}>
          Replace my files
        </button>
        <button onClick={() => choose(openBeside)}>Add to them</button>
      </div>
    </Dialog>
  );
}
