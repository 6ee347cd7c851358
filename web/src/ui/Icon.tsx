import type { VNode } from "preact";

const CIRCLE = "M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 0 0 0-12.5Z";

const PATHS = {
  back: "M10 3L5 8l5 5",
  check: `${CIRCLE}M5.3 8.2l1.9 1.9 3.5-4`,
  close: "M4 4l8 8M12 4l-8 8",
  copy: "M5.5 5.5h8v8h-8zM10.5 3.5v-1h-8v8h1",
  download: "M8 2v8M4.8 7L8 10.2 11.2 7M2.5 11v2.5h11V11",
  error: `${CIRCLE}M5.8 5.8l4.4 4.4M10.2 5.8l-4.4 4.4`,
  file: "M3.5 2h6l3 3v9h-9zM9.5 2v3h3",
  forward: "M6 3l5 5-5 5",
  link: "M6.5 9.5l3-3M7 4.3l1.2-1.2a3.2 3.2 0 0 1 4.7 4.7L11.7 9M9 11.7l-1.2 1.2a3.2 3.2 0 0 1-4.7-4.7L4.3 7",
  lock: "M3.5 7h9v6.5h-9zM5.5 7V5a2.5 2.5 0 0 1 5 0v2",
  note: `${CIRCLE}M8 7.5V11M8 5v.1`,
  open: "M2 13V3h4.2l1.5 1.8H14V13z",
  pin: "M5 2h6M6 2v4.5L4 10h8l-2-3.5V2M8 10v4",
  plus: "M8 3v10M3 8h10",
  theme: `${CIRCLE}M8 2v12M10 2.5v11M12 4v8`,
  warning: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.1",
};

export function Icon({ name }: { name: keyof typeof PATHS }): VNode {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
