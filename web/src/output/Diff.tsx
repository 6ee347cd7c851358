import type { VNode } from "preact";
import type { Change, Diagnostic, Response } from "../../binding/protocol";
import { Problem } from "../input/Problems";
import { comparison, pin, pinned } from "../state/comparison";
import { diagnostics, latest } from "../state/rendering";
import { ofSelectedHost, selectedHost } from "../state/view";
import { Icon } from "../ui/Icon";
import { Names } from "../ui/Names";
import { count } from "../ui/words";
import { Interruptions, Plan } from "./Plan";
import { Runs } from "./Runs";

const MAX_CHANGES = 50;
const LINE_CLASSES: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" };

function ChangeView({ change }: { change: Change }): VNode {
  // The heading names the file, so the lines before the first hunk are left out.
  const lines = change.diff
    .slice(Math.max(0, change.diff.search(/^@@/m)))
    .trimEnd()
    .split("\n");
  return (
    <article class="change">
      <h3>
        <span class={`tag ${change.change}`}>{change.change}</span> <code>{change.path ?? change.artifact}</code>{" "}
        <span class="muted">
          <Names lead="on" of={change.hosts} />
        </span>
      </h3>
      <pre>
        {lines.map((line) => (
          <div class={LINE_CLASSES[line.charAt(0)]}>{line}</div>
        ))}
      </pre>
    </article>
  );
}

function Remarks({ of }: { of: Diagnostic[] }): VNode | null {
  if (of.length === 0) return null;
  return (
    <ul class="remarks" aria-label="Problems of the change">
      {of.slice(0, MAX_CHANGES).map((diagnostic) => (
        <Problem diagnostic={diagnostic} />
      ))}
    </ul>
  );
}

function Comparison({ response }: { response: Response }): VNode {
  if (!response.ok) {
    const errors = response.diagnostics.filter(({ severity }) => severity === "error");
    // A place in the pinned version is not one in the editor.
    const placed = errors.map((error) => (error.path.startsWith("old") ? { ...error, location: undefined } : error));
    return (
      <>
        <p>This change cannot be planned:</p>
        <Remarks of={placed} />
      </>
    );
  }
  const known = new Set(diagnostics.value.map(({ message }) => message));
  const ofTheChange = response.diagnostics.filter(({ message }) => !known.has(message));
  const [changes, restarts] = [ofSelectedHost(response.changes), ofSelectedHost(response.restarts)];
  const plan = ofSelectedHost(response.plan);
  if (changes.length === 0 && plan.length === 0 && ofTheChange.length === 0)
    return (
      <p class="empty">Nothing differs from the pinned version{selectedHost.value && ` on ${selectedHost.value}`}.</p>
    );
  return (
    <>
      <Remarks of={ofTheChange} />
      <Interruptions gaps={response.interruptions} />
      <ul class="restarts" aria-label="Restarts">
        {restarts.map(({ what, hosts }) => (
          <li>
            <Icon name="warning" />
            <span>
              Restarts <strong>{what}</strong> <Names lead="on" of={hosts} />
            </span>
          </li>
        ))}
        {restarts.length === 0 && (
          <li>
            <Icon name="check" />
            Nothing restarts
          </li>
        )}
      </ul>
      <Runs of={response} />
      {changes.slice(0, MAX_CHANGES).map((change) => (
        <ChangeView change={change} />
      ))}
      {changes.length > MAX_CHANGES && (
        <p class="muted">Select a host to see the other {count(changes.length - MAX_CHANGES, "change")}.</p>
      )}
      <details class="way-there">
        <summary>The plan that gets there: {count(plan.length, "step")}</summary>
        <Plan steps={plan} />
      </details>
    </>
  );
}

export function Diff(): VNode {
  const version = pinned.value;
  // One button in one place, so that it keeps the focus when it is pressed.
  return (
    <div class="diff">
      <div class="diff-intro">
        <button
          class={version ? undefined : "primary"}
          disabled={!latest.value?.response.ok}
          onClick={() => pin(latest.value?.input)}
        >
          <Icon name="pin" />
          Pin this version
        </button>
        <button disabled={!version} onClick={() => pin(undefined)}>
          Unpin
        </button>
        <p class="grow">
          {version ? (
            <>
              Against the pinned <Names of={version.sources.map(({ name }) => name)} />.
            </>
          ) : (
            "Pin this version, then edit it or try another balancer, to see what would change and restart."
          )}
        </p>
      </div>
      {comparison.value && <Comparison response={comparison.value} />}
    </div>
  );
}
