import type { Signal } from "@preact/signals";
import type { VNode } from "preact";

const [MIN, MAX] = [20, 75];

/** Drags the boundary between two columns. `share` is the left one's part of the width, in percent. */
export function Splitter({ share }: { share: Signal<number> }): VNode {
  const moveTo = (percent: number): void => {
    share.value = Math.min(MAX, Math.max(MIN, percent));
  };
  return (
    <div
      class="splitter"
      role="separator"
      tabIndex={0}
      aria-label="Width of the input"
      aria-orientation="vertical"
      aria-valuemin={MIN}
      aria-valuemax={MAX}
      aria-valuenow={Math.round(share.value)}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={(event) => {
        if (event.currentTarget.hasPointerCapture(event.pointerId)) moveTo((100 * event.clientX) / innerWidth);
      }}
      onKeyDown={({ key }) => moveTo(share.value + (key === "ArrowLeft" ? -2 : key === "ArrowRight" ? 2 : 0))}
    />
  );
}
