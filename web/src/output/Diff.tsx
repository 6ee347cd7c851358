import type { VNode } from "preact";
import type { Change, Response } from "../../binding/protocol";
import { comparison, pin, pinned } from "../state/comparison";
import { lastGood } from "../state/rendering";
import { selectedHost } from "../state/view";
import { Finding } from "../ui/Finding";
import { Icon } from "../ui/Icon";
import { count, names } from "../ui/words";
import { Interruptions, Plan } from "./Plan";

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
        <span class="muted">{change.hosts.length > 0 && `on ${names(change.hosts)}`}</span>
      </h3>
      <pre>
        {lines.map((line) => (
          <div class={LINE_CLASSES[line.charAt(0)]}>{line}</div>
        ))}
      </pre>
    </article>
  );
}

function Comparison({ response }: { response: Response }): VNode {
  const { ok, diagnostics, changed, changes = [], restarts = [], plan } = response;
  if (!ok) {
    const errors = diagnostics.filter(({ severity }) => severity === "error");
    return (
      <>
        {errors.map((diagnostic) => (
          <p>
            <Finding diagnostic={diagnostic} />
          </p>
        ))}
      </>
    );
  }
  if (!changed)
    return (
      <p class="empty">Nothing differs from the pinned version{selectedHost.value && ` on ${selectedHost.value}`}.</p>
    );
  return (
    <>
      <Interruptions gaps={comparison.value?.interruptions} />
      <ul class="restarts" aria-label="Restarts">
        {restarts.map(({ what, hosts }) => (
          <li>
            <Icon name="warning" />
            <span>
              Restarts <strong>{what}</strong> {hosts.length > 0 && `on ${names(hosts)}`}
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
        <p class="grow">
          {version
            ? `Against the pinned ${names(version.sources.map(({ name }) => name))}.`
            : "Pin this version, then edit it or try another balancer, to see what would change and restart."}
        </p>
        {version && <button onClick={() => pin(undefined)}>Unpin</button>}
        <button
          class={version ? undefined : "primary"}
          onClick={() => pin(lastGood.value && { ...lastGood.value.input })}
        >
          <Icon name="pin" />
          Pin this version
        </button>
      </div>
      {comparison.value && <Comparison response={comparison.value} />}
    </div>
  );
}
