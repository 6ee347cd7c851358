import type { ComponentChildren, VNode } from "preact";
import type { Response } from "../../binding/protocol";
import { Problem } from "../input/Problems";
import { comparison, pinned } from "../state/comparison";
import { lastGood, latest, stale } from "../state/rendering";
import { ofSelectedHost, type OutputTab, outputTab, selectedHost, selectHost } from "../state/view";
import { sources } from "../state/workspace";
import { Icon } from "../ui/Icon";
import { Tabs } from "../ui/Tabs";
import { Names } from "../ui/Names";
import { count } from "../ui/words";
import { Artifacts } from "./Artifacts";
import { Diff } from "./Diff";
import { Interruptions, Plan } from "./Plan";

function outcomeOf({ ok, balancer }: Response): string {
  if (!ok) return "These files do not say enough to render its replacement.";
  if (balancer === "external") return "fairlead would leave it in place. Choose a balancer above to see a replacement.";
  return "Below is what fairlead would put in its place.";
}

/** The list of problems has the audit's, so what stands in the way of a replacement is told here. */
function Replacement({ of }: { of: Response }): VNode {
  const { artifacts, diagnostics } = of;
  return (
    <details class="replacement" open={artifacts.length === 0}>
      <summary>
        This running balancer was audited. {outcomeOf(of)}{" "}
        {diagnostics.length > 0 && <span class="tag">{count(diagnostics.length, "remark")}</span>}
      </summary>
      <ul>
        {diagnostics.map((diagnostic) => (
          <Problem diagnostic={diagnostic} />
        ))}
      </ul>
    </details>
  );
}

function tab(
  key: OutputTab,
  label: string,
  number: number | undefined,
): { key: OutputTab; content: ComponentChildren } {
  const content = (
    <>
      {label} {number !== undefined && <span class="tag">{number.toLocaleString("en")}</span>}
    </>
  );
  return { key, content };
}

export function OutputPane(): VNode {
  const good = lastGood.value;
  const artifacts = ofSelectedHost(good?.response.artifacts);
  const steps = ofSelectedHost(good?.response.plan);
  const shown = outputTab.value;
  // The comparison is always of the input as it is.
  const isStale = stale.value && shown !== "diff";
  return (
    <section class="output" aria-label="Output" data-stale={isStale}>
      <div class="bar">
        <Tabs
          label="Output"
          panel="output"
          tabs={[
            tab("files", "Files", artifacts.length),
            tab("plan", "Plan", steps.length),
            tab("diff", "Diff", comparison.value?.changes && ofSelectedHost(comparison.value.changes).length),
          ]}
          selected={shown}
          onSelect={(key) => (outputTab.value = key)}
        />
        {isStale && <span class="tag caution">Stale</span>}
        {selectedHost.value !== undefined && (
          <button class="host-filter" title="Show all hosts" onClick={() => selectHost(undefined)}>
            <span>Only {selectedHost.value}</span>
            <Icon name="close" />
          </button>
        )}
      </div>
      <div id="output" class="panel" role="tabpanel" aria-label={shown} tabIndex={shown === "files" ? -1 : 0}>
        {latest.value?.audited && <Replacement of={latest.value.response} />}
        {!good && latest.value && !latest.value.audited && (
          <p class="empty">
            The output appears once {sources.value.length > 0 ? "the input has no errors" : "you paste or drop a file"}.
          </p>
        )}
        {good && shown === "files" && <Artifacts artifacts={artifacts} />}
        {good && shown === "plan" && <Interruptions gaps={good.response.interruptions} />}
        {good && shown === "plan" && <Plan steps={steps} linked />}
        {(good ?? pinned.value) && shown === "diff" && <Diff />}
      </div>
      {good && isStale && (
        <p class="stale-banner">
          <Icon name="warning" />
          <span>
            <strong>Stale.</strong> This is the last good output, from{" "}
            <Names of={good.input.sources.map(({ name }) => name)} />.
          </span>
        </p>
      )}
    </section>
  );
}
