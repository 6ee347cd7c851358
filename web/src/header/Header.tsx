import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { call } from "../engine/client";
import { saveArchive } from "../files/archive";
import { type Example, examples } from "../files/examples";
import { readFiles } from "../files/read";
import { attempt } from "../state/notice";
import { latest } from "../state/rendering";
import { example, input, openExample, openFiles } from "../state/workspace";
import { Icon } from "../ui/Icon";
import { Share } from "./Share";
import { toggleTheme } from "./theme";

const GROUPS: Example["group"][] = ["Documents", "Imported formats", "Broken"];

function ExampleMenu(): VNode {
  const choose = (index: string): void => {
    const chosen = examples[Number(index)];
    if (chosen) openExample(chosen);
  };
  return (
    <select
      aria-label="Example"
      value={example.value ? examples.indexOf(example.value) : -1}
      onChange={(event) => choose(event.currentTarget.value)}
    >
      <option value={-1} disabled>
        Examples
      </option>
      {GROUPS.map((group) => (
        <optgroup label={group}>
          {examples.map((entry, index) => entry.group === group && <option value={index}>{entry.name}</option>)}
        </optgroup>
      ))}
    </select>
  );
}

function OpenButton(): VNode {
  const picker = useRef<HTMLInputElement>(null);
  const open = (element: HTMLInputElement): void => {
    attempt(readFiles([...(element.files ?? [])]).then(openFiles));
    // So that the same file can be chosen again after it has changed.
    element.value = "";
  };
  return (
    <>
      <button onClick={() => picker.current?.click()}>
        <Icon name="open" />
        <span class="wide-only">Open files</span>
      </button>
      <input ref={picker} type="file" multiple hidden onChange={(event) => open(event.currentTarget)} />
    </>
  );
}

async function download(): Promise<void> {
  const { ok, files } = await call({ op: "render", bundle: true, ...input.value });
  if (!ok || !files) throw new Error("The input has errors, so there is nothing to download.");
  await saveArchive("fairlead", files);
}

export function Header(): VNode {
  return (
    <header>
      <h1>
        <img src="logo.svg" alt="" width="26" height="26" />
        <span class="wide-only">
          fairlead <span class="muted">preview</span>
        </span>
      </h1>
      <ExampleMenu />
      <OpenButton />
      <p class="privacy">
        <Icon name="lock" />
        Runs in your browser. Nothing is sent anywhere.
      </p>
      <Share />
      <button class="primary" disabled={!latest.value?.response.ok} onClick={() => attempt(download())}>
        <Icon name="download" />
        <span class="wide-only">Download all</span>
      </button>
      <button class="plain" aria-label="Switch theme" title="Switch theme" onClick={toggleTheme}>
        <Icon name="theme" />
      </button>
    </header>
  );
}
