import type { VNode } from "preact";
import { editor } from "../editor/editor";
import { diagnostics } from "../state/rendering";
import { activeFile, activeName, addEmptyFile, closeFile, files } from "../state/workspace";
import { Icon } from "../ui/Icon";
import { Tabs } from "../ui/Tabs";
import { Problems } from "./Problems";

function FileLabel({ name }: { name: string }): VNode {
  const worst = diagnostics.value.find(({ location }) => location?.source === name);
  return (
    <>
      {name}
      {worst && <Icon name={worst.severity} />}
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
  const active = activeFile.value?.name ?? "";
  return (
    <section class="input" aria-label="Input">
      <div class="bar">
        <Tabs
          label="Input files"
          panel="editor"
          tabs={files.value.map(({ name }) => ({ key: name, content: <FileLabel name={name} /> }))}
          selected={active}
          onSelect={(name) => (activeName.value = name)}
        />
        <button class="plain" aria-label="Add a file" title="Add a file" onClick={addFile}>
          <Icon name="plus" />
        </button>
        <button
          class="plain"
          aria-label={`Close ${active}`}
          title={`Close ${active}`}
          onClick={() => closeFile(active)}
        >
          <Icon name="close" />
        </button>
      </div>
      <div id="editor" class="code" role="tabpanel" aria-label={active} ref={mountEditor} />
      <Problems />
    </section>
  );
}
