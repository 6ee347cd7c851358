import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

interface Props<Key extends string> {
  label: string;
  /** The id of the panel that the tabs control. */
  panel: string;
  tabs: { key: Key; content: ComponentChildren; title?: string }[];
  selected: Key | undefined;
  onSelect: (key: Key) => void;
  class?: string;
}

/** One stop for the Tab key; the arrow keys, Home and End move within it. */
export function Tabs<Key extends string>(props: Props<Key>): VNode {
  const { tabs, selected, onSelect } = props;
  const list = useRef<HTMLDivElement>(null);
  // Not `scrollIntoView`, which would move the whole page on a phone.
  useLayoutEffect(() => {
    const [all, tab] = [list.current, list.current?.querySelector("[aria-selected=true]")];
    if (!all || !tab) return;
    const [outer, inner] = [all.getBoundingClientRect(), tab.getBoundingClientRect()];
    all.scrollLeft += Math.ceil(Math.max(inner.right - outer.right, Math.min(0, inner.left - outer.left)));
  }, [selected, tabs]);
  const move = (event: KeyboardEvent, from: number): void => {
    const targets: Record<string, number> = { ArrowLeft: from - 1, ArrowRight: from + 1, Home: 0, End: -1 };
    const index = (targets[event.key] ?? NaN) % tabs.length;
    const tab = Number.isNaN(index) ? undefined : tabs.at(index);
    if (!tab) return;
    event.preventDefault();
    onSelect(tab.key);
    (list.current?.children[tabs.indexOf(tab)] as HTMLElement | undefined)?.focus();
  };
  return (
    <div ref={list} class={props.class ?? "tabs"} role="tablist" aria-label={props.label}>
      {tabs.map(({ key, content, title }, index) => (
        <button
          key={key}
          role="tab"
          title={title}
          aria-selected={key === selected}
          aria-controls={props.panel}
          tabIndex={key === selected ? 0 : -1}
          onClick={() => onSelect(key)}
          onKeyDown={(event) => move(event, index)}
        >
          {content}
        </button>
      ))}
    </div>
  );
}
