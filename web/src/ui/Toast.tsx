import type { VNode } from "preact";
import { notice } from "../state/notice";
import { Icon } from "./Icon";
import { Prose } from "./Prose";

function dismiss(): void {
  notice.value = undefined;
}

export function Toast(): VNode {
  const shown = notice.value;
  const undo = (): void => {
    dismiss();
    shown?.undo?.();
  };
  return (
    <div role="status" aria-label="Notice">
      {shown && (
        <div class="toast">
          <Icon name={shown.undo ? "note" : "error"} />
          <span>
            <Prose text={shown.text} />
          </span>
          {shown.undo && <button onClick={undo}>Undo</button>}
          <button class="plain" aria-label="Dismiss" onClick={dismiss}>
            <Icon name="close" />
          </button>
        </div>
      )}
    </div>
  );
}
