import { computed } from "@preact/signals";
import type { VNode } from "preact";
import type { Severity } from "../../binding/protocol";
import { editor } from "../editor/editor";
import { closeFile } from "../state/closed";
import { addEmptyFile } from "../state/opening";
import { diagnostics } from "../state/rendering";
import { unread } from "../state/unread";
import { activeFile, files, update } from "../state/workspace";
import { Icon } from "../ui/Icon";
import { Tabs } from "../ui/Tabs";
import { OriginBar } from "./OriginBar";
import { Problems } from "./Problems";

/** Of each file that has a fault. */
const worst = computed(
  () =>
    new Map<string | undefined, Severity>(
      diagnostics.value.toReversed().map((it) => [it.location?.source, it.severity]),
    ),
);

function labelOf(name: string): VNode {
  const severity = worst.value.get(name);
  return (
    <>
      {name}
      {severity && <Icon name={severity} />}
    </>
  );
}

function mountEditor(parent: HTMLElement | null): void {
  parent?.append(editor.dom);
}

function addFile(): void {
  addEmptyFile();
  editor.focus();
}

export function InputPane(): VNode {
  const file = activeFile.value;
  const active = file?.name ?? "";
  const hidden = new Set(unread.value.map(({ name }) => name));
  const names = files.value.map(({ name }) => name).filter((name) => name === active || !hidden.has(name));
  return (
    <section class="input" aria-label="Input">
      <OriginBar onStart={addFile} />
      <div class="bar">
        <Tabs
          label="Input files"
          panel="editor"
          tabs={names.map((name) => ({ key: name, content: labelOf(name) }))}
          selected={active}
          onSelect={(name) => update({ active: name })}
        />
        <button class="plain" aria-label="Add a file" title="Add a file" onClick={addFile}>
          <Icon name="plus" />
        </button>
        <button
          class="plain"
          aria-label={`Close ${active}`}
          title={`Close ${active}`}
          onClick={() => file && closeFile(file)}
        >
          <Icon name="close" />
        </button>
      </div>
      <div id="editor" class="code" role="tabpanel" aria-label={active} ref={mountEditor} />
      <Problems />
    </section>
  );
}
