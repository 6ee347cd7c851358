import { standardKeymap } from "@codemirror/commands";
import { EditorState } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Artifact } from "../../binding/protocol";
import { codeView } from "../editor/code-view";
import { languageOf } from "../editor/language";
import { chosenArtifact, selectedHost } from "../state/view";
import { CopyButton } from "../ui/CopyButton";
import { Tabs } from "../ui/Tabs";
import { count, names } from "../ui/words";

/** Per-host artifacts run to thousands; past this many, the picture is the way to them. */
const MAX_TABS = 24;

function nameOf({ id, path }: Artifact): string {
  return path?.split("/").at(-1) ?? id;
}

/** Keeps its scroll position while the content changes, so that one can watch a line while typing. */
function Viewer({ name, content }: { name: string; content: string }): VNode {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  useLayoutEffect(() => {
    const extensions = [
      codeView(`Content of ${name}`),
      languageOf(content),
      keymap.of(standardKeymap),
      EditorState.readOnly.of(true),
      EditorView.contentAttributes.of({ inputmode: "none" }),
    ];
    view.current = new EditorView({ parent: parent.current ?? undefined, extensions });
    return () => view.current?.destroy();
  }, [name]);
  useLayoutEffect(() => {
    view.current?.dispatch({ changes: { from: 0, to: view.current.state.doc.length, insert: content } });
  }, [name, content]);
  return <div class="code" ref={parent} />;
}

function ArtifactView({ artifact }: { artifact: Artifact }): VNode {
  const { kind, path, mode, hosts, secret, content } = artifact;
  const name = nameOf(artifact);
  return (
    <div id="artifact" class="artifact" role="tabpanel" aria-label={name}>
      <div class="artifact-facts">
        <code>{path ?? kind}</code>
        {mode && <span class="tag">{mode}</span>}
        {secret && <span class="tag caution">secret</span>}
        <span class="muted grow">{hosts.length > 0 && `on ${names(hosts)}`}</span>
        <CopyButton text={content} what={name} />
      </div>
      <Viewer key={artifact.id} name={name} content={content} />
    </div>
  );
}

export function Artifacts({ artifacts }: { artifacts: Artifact[] }): VNode {
  const shown = artifacts.find(({ id }) => id === chosenArtifact.value) ?? artifacts[0];
  if (!shown) return <p class="empty">This output has no files{selectedHost.value && ` for ${selectedHost.value}`}.</p>;
  const listed = [...new Set([...artifacts.slice(0, MAX_TABS), shown])];
  const tabs = listed.map((artifact) => {
    const shared = listed.some((other) => other !== artifact && nameOf(other) === nameOf(artifact));
    const content = (
      <>
        {nameOf(artifact)}{" "}
        {shared && (
          <span class="muted">
            {artifact.hosts.length === 1 ? artifact.hosts[0] : count(artifact.hosts.length, "host")}
          </span>
        )}
      </>
    );
    return { key: artifact.id, title: artifact.path, content };
  });
  return (
    <>
      <div class="artifact-list">
        <Tabs
          class="pills"
          label="Artifacts"
          panel="artifact"
          tabs={tabs}
          selected={shown.id}
          onSelect={(id) => (chosenArtifact.value = id)}
        />
        {artifacts.length > listed.length && (
          <p class="muted">Select a host to see the other {count(artifacts.length - listed.length, "file")}.</p>
        )}
      </div>
      <ArtifactView artifact={shown} />
    </>
  );
}
