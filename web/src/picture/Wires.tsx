import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

interface Wire {
  path: string;
  kind: string;
}

const GAP = 2;

function across(from: DOMRect, to: DOMRect): string {
  const [y1, y2] = [from.y + from.height / 2, to.y + to.height / 2];
  const [middle, end] = [(from.right + to.left) / 2, to.left - GAP];
  return `M${from.right} ${y1}C${middle} ${y1} ${middle} ${y2} ${end - 7} ${y2}H${end}`;
}

/** On a narrow screen the boxes are stacked, and wires to a list of hosts run down its left side. */
function down(from: DOMRect, to: DOMRect, toHost: boolean): string {
  if (!toHost) return `M${from.x + from.width / 2} ${from.bottom}V${to.top - GAP}`;
  const y = to.y + to.height / 2;
  return `M${from.x + 14} ${from.bottom}V${y - 8}q0 8 8 8H${to.left - GAP}`;
}

function measure(picture: Element): Wire[] {
  const origin = picture.getBoundingClientRect();
  const box = (element: Element): DOMRect => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return new DOMRect(x - origin.x, y - origin.y, width, height);
  };
  const hubs = [...picture.querySelectorAll("[data-wire-hub]")];
  const wire = (kind: string, from: DOMRect, to: DOMRect, toHost: boolean): Wire => ({
    kind,
    path: to.left >= from.right ? across(from, to) : down(from, to, toHost),
  });
  const outgoing = Array.from(picture.querySelectorAll<HTMLElement>("[data-wire-out]")).flatMap((element) => {
    const next = element.nextElementSibling;
    return next ? wire(element.dataset.wireOut ?? "", box(element), box(next), false) : [];
  });
  const incoming = Array.from(picture.querySelectorAll<HTMLElement>("[data-wire-in]")).flatMap((element) =>
    hubs
      // From several hubs that are stacked above it, wires would run through the boxes between.
      .filter((hub) => hubs.length === 1 || box(element).left >= box(hub).right)
      .map((hub) => wire(element.dataset.wireIn ?? "", box(hub), box(element), element.matches(".host"))),
  );
  return [...outgoing, ...incoming];
}

/**
 * Draws arrows over its parent: from each `data-wire-out` to the box after it, and from each `data-wire-hub` to each
 * `data-wire-in`. The boxes are laid out by CSS and measured, so that they can wrap and hold any text.
 */
export function Wires(): VNode {
  const svg = useRef<SVGSVGElement>(null);
  const [wires, setWires] = useState<Wire[]>([]);
  useLayoutEffect(() => {
    const picture = svg.current?.parentElement;
    if (!picture) return;
    const redraw = (): void => setWires(measure(picture));
    const resized = new ResizeObserver(redraw);
    const changed = new MutationObserver((changes) => {
      if (changes.some(({ target }) => !svg.current?.contains(target))) redraw();
    });
    resized.observe(picture);
    changed.observe(picture, { subtree: true, childList: true, attributes: true, characterData: true });
    redraw();
    return () => {
      resized.disconnect();
      changed.disconnect();
    };
  }, []);
  return (
    <svg ref={svg} class="wires" aria-hidden="true">
      <marker id="arrow" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="5" markerHeight="5" orient="auto">
        <path d="M0 0L8 4L0 8z" />
      </marker>
      {wires.map(({ path, kind }) => (
        <path class={`wire wire-${kind}`} d={path} />
      ))}
    </svg>
  );
}
