import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { call } from "../engine/client";
import { saveArchive } from "../files/archive";
import { type Example, examples } from "../files/examples";
import { readPicked } from "../files/read";
import { attempt } from "../state/notice";
import { open, openExample } from "../state/opening";
import { latest, settled } from "../state/rendering";
import { origin, remarks, workspaces } from "../state/workspace";
import { Icon } from "../ui/Icon";
import { Share } from "./Share";
import { toggleTheme } from "./theme";

const GROUPS: Example["group"][] = ["Documents", "Imported formats", "Broken"];

function ExampleMenu(): VNode {
  const choose = (value: string): void => {
    const example = examples[Number(value)];
    if (example) openExample(example);
    else origin.value = value === "link" ? "link" : "own";
  };
  return (
    <select
      aria-label="Your files, or an example"
      value={typeof origin.value === "string" ? origin.value : examples.indexOf(origin.value)}
      onChange={(event) => choose(event.currentTarget.value)}
    >
      <option value="own">Your files</option>
      {workspaces.value.has("link") && <option value="link">Shared link</option>}
      {GROUPS.map((group) => (
        <optgroup key={group} label={`Examples: ${group.toLowerCase()}`}>
          {examples.map((entry, index) => entry.group === group && <option value={index}>{entry.name}</option>)}
        </optgroup>
      ))}
    </select>
  );
}

function OpenButton({ isFolder = false }: { isFolder?: boolean }): VNode {
  const picker = useRef<HTMLInputElement>(null);
  const label = isFolder ? "Open folder" : "Open files";
  const read = (element: HTMLInputElement): void => {
    attempt(readPicked([...(element.files ?? [])]).then(open));
    // So that the same file can be chosen again after it has changed.
    element.value = "";
  };
  const choose = (): void => {
    if (!picker.current) return;
    picker.current.webkitdirectory = isFolder;
    picker.current.click();
  };
  return (
    <>
      <button title={label} onClick={choose}>
        <Icon name={isFolder ? "open" : "file"} />
        <span class="wide-only">{label}</span>
      </button>
      <input ref={picker} type="file" multiple hidden onChange={(event) => read(event.currentTarget)} />
    </>
  );
}

/** Nothing that was made up for the preview gets into files that may reach a host. */
async function download(): Promise<void> {
  const { input, standIn } = latest.value ?? {};
  if (standIn)
    throw new Error(`Nothing was downloaded: the VIP ${standIn} is made up. Type the real one above the picture.`);
  const { files, diagnostics } = await call({ op: "render", bundle: true, archive: true, ...input });
  const fault = diagnostics.find(({ severity }) => severity === "error");
  if (!files) throw new Error(`Nothing was downloaded: ${fault?.message ?? "the input has errors"}.`);
  await saveArchive("fairlead", files);
}

export function Header(): VNode {
  const isSound = latest.value?.response.ok && !remarks.value.some(({ severity }) => severity === "error");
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
      <OpenButton isFolder />
      <p class="privacy">
        <Icon name="lock" />
        Runs in your browser. Nothing is sent anywhere.
      </p>
      <Share />
      <button
        class="primary"
        title="Download all"
        disabled={!isSound}
        onClick={() => attempt(settled().then(download))}
      >
        <Icon name="download" />
        <span class="wide-only">Download all</span>
      </button>
      <button class="plain" aria-label="Switch theme" title="Switch theme" onClick={toggleTheme}>
        <Icon name="theme" />
      </button>
    </header>
  );
}
