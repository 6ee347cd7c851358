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
import { Names } from "../ui/Names";
import { count } from "../ui/words";

/** Per-host artifacts run to thousands; past this many, the picture is the way to them. */
const MAX_TABS = 24;

function nameOf({ id, path }: Artifact): string {
  return path?.split("/").at(-1) ?? id;
}

function labelOf(artifact: Artifact): string {
  return nameOf(artifact) + (artifact.purpose === "bootstrap-pod" ? " (bootstrap)" : "");
}

/** What tells an artifact from others of its name: its first host, or else its id. */
function difference({ id, hosts: [first, ...rest] }: Artifact, alike: Artifact[]): string {
  if (first === undefined || alike.some(({ hosts }) => hosts[0] === first)) return id;
  return rest.length > 0 ? `${first} +${rest.length.toLocaleString("en")}` : first;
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
  const { kind, path, mode, hosts, secret, content, purpose } = artifact;
  const name = nameOf(artifact);
  return (
    <div id="artifact" class="artifact" role="tabpanel" aria-label={name}>
      <div class="artifact-facts">
        <code>{path ?? kind}</code>
        {mode && <span class="tag">{mode}</span>}
        {purpose === "bootstrap-pod" && <span class="tag caution">only while the cluster is first started</span>}
        {secret && <span class="tag caution">secret</span>}
        <span class="muted grow">
          <Names lead="on" of={hosts} />
        </span>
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
    const alike = listed.filter((other) => other !== artifact && labelOf(other) === labelOf(artifact));
    const content = (
      <>
        {labelOf(artifact)} {alike.length > 0 && <span class="muted">{difference(artifact, alike)}</span>}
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
