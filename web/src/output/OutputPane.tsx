import type { ComponentChildren, VNode } from "preact";
import { comparison } from "../state/comparison";
import { lastGood, latest, stale } from "../state/rendering";
import { ofSelectedHost, type OutputTab, outputTab, selectedHost, selectHost } from "../state/view";
import { Icon } from "../ui/Icon";
import { Tabs } from "../ui/Tabs";
import { names } from "../ui/words";
import { Artifacts } from "./Artifacts";
import { Diff } from "./Diff";
import { Interruptions, Plan } from "./Plan";

const HAS_ERRORS = "The output appears once the input has no errors.";
const ONLY_AUDITED =
  "This running balancer was audited. These files do not say enough to render its replacement: " +
  "add the cluster's hosts, or choose a balancer above to see what is missing.";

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
  return (
    <section class="output" aria-label="Output" data-stale={stale.value}>
      <div class="bar">
        <Tabs
          label="Output"
          panel="output"
          tabs={[
            tab("files", "Files", artifacts.length),
            tab("plan", "Plan", steps.length),
            tab("diff", "Diff", comparison.value?.changes?.length),
          ]}
          selected={shown}
          onSelect={(key) => (outputTab.value = key)}
        />
        {stale.value && <span class="tag caution">Stale</span>}
        {selectedHost.value !== undefined && (
          <button class="host-filter" title="Show all hosts" onClick={() => selectHost(undefined)}>
            <span>Only {selectedHost.value}</span>
            <Icon name="close" />
          </button>
        )}
      </div>
      <div id="output" class="panel" role="tabpanel" aria-label={shown} tabIndex={shown === "files" ? -1 : 0}>
        {!good && latest.value && <p class="empty">{latest.value.response.audited ? ONLY_AUDITED : HAS_ERRORS}</p>}
        {good && shown === "files" && <Artifacts artifacts={artifacts} />}
        {good && shown === "plan" && <Interruptions gaps={good.response.interruptions} />}
        {good && shown === "plan" && <Plan steps={steps} linked />}
        {good && shown === "diff" && <Diff />}
      </div>
      {good && stale.value && (
        <p class="stale-banner">
          <Icon name="warning" />
          <span>
            <strong>Stale.</strong> This is the last good output, from{" "}
            {names(good.input.sources.map(({ name }) => name))}.
          </span>
        </p>
      )}
    </section>
  );
}
