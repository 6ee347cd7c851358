import { useSignal } from "@preact/signals";
import type { VNode } from "preact";
import type { Interruption, Step } from "../../binding/protocol";
import { chosenArtifact, outputTab, selectedHost } from "../state/view";
import { Icon } from "../ui/Icon";
import { Names } from "../ui/Names";
import { Prose } from "../ui/Prose";
import { CLIENTS, count } from "../ui/words";

const PAGE = 200;

const PHASES: Record<Step["phase"], string> = {
  detour: "while the shared clients leave the balancer",
  prepare: "before a host initialises or joins",
  handover: "from the last old server to a new one",
  joined: "after it has joined",
  finish: "after all hosts",
};

/** The arguments that say what a step acts on, in reading order. The rest are under its details. */
const SUBJECTS = ["method", "url", "path", "image", "packages", "service", "container", "name", "address", "server"];

function subjectsOf(step: Step): string[] {
  const fields = new Map<string, unknown>(Object.entries(step));
  return SUBJECTS.flatMap((key) => fields.get(key)).filter((value) => typeof value === "string");
}

function conditionsOf(step: Step, numberOf: (id: string) => number | string): string[] {
  const steps = (ids: string[]): string => `step ${ids.map(numberOf).join(", ")}`;
  return [
    step.when === "not-joined" && "only if not yet joined",
    step.when === "joined" && "only if joined",
    step.when === "changed" && `only after a change in ${steps(step.changedSteps)}`,
    step.maxParallel !== undefined && `${count(step.maxParallel, "host")} at a time`,
    step.onFailure === "restore" && `on failure, undoes ${steps(step.restoreSteps)}`,
  ].filter((condition) => condition !== false);
}

function showArtifact(id: string | undefined): void {
  chosenArtifact.value = id;
  outputTab.value = "files";
}

interface StepProps {
  step: Step;
  numberOf: (id: string) => number | string;
  linked: boolean;
}

function StepView({ step, numberOf, linked }: StepProps): VNode {
  const action = step.action.replaceAll("-", " ");
  const target = step.target === "host" ? <Names of={step.hosts} /> : `the ${step.target.replace("-", " ")}`;
  return (
    <li class="step">
      <span class="step-number">{numberOf(step.id)}</span>
      <details>
        <summary>
          <strong>{action}</strong>
          {subjectsOf(step).map((subject) => (
            <>
              {" "}
              <code>{subject}</code>
            </>
          ))}
        </summary>
        <pre>{JSON.stringify({ ...step, hosts: undefined, why: undefined }, null, 2)}</pre>
      </details>
      <p>
        <Prose text={step.why} />
      </p>
      <p class="step-facts">
        <span>on {target}</span>
        {conditionsOf(step, numberOf).map((condition) => (
          <span class="tag">{condition}</span>
        ))}
        {linked && "artifact" in step && (
          <button class="link" onClick={() => showArtifact(step.artifact)}>
            Show content
          </button>
        )}
      </p>
    </li>
  );
}

/** Who loses the API during a plan. */
export function Interruptions({ gaps = [] }: { gaps?: Interruption[] | null }): VNode | null {
  if (!gaps?.length) return null;
  return (
    <ul class="restarts" aria-label="Interruptions">
      {gaps.map(({ clients, hosts, step, why }) => (
        <li>
          <Icon name="warning" />
          <span>
            At <code>{step}</code>, interrupts <strong>{clients.map((client) => CLIENTS[client]).join(", ")}</strong>
            <Names lead=" on" of={hosts} />. <Prose text={why} />
          </span>
        </li>
      ))}
    </ul>
  );
}

/** Steps in running order. With `linked`, they lead to their artifacts under Files. */
export function Plan({ steps, linked = false }: { steps: Step[]; linked?: boolean }): VNode {
  const limit = useSignal(PAGE);
  if (steps.length === 0)
    return <p class="empty">There is nothing to do{selectedHost.value && ` on ${selectedHost.value}`}.</p>;
  const numbers = new Map(steps.map(({ id }, index) => [id, index + 1]));
  const numberOf = (id: string): number | string => numbers.get(id) ?? id;
  const runs: { phase: Step["phase"]; steps: Step[] }[] = [];
  for (const step of steps.slice(0, limit.value)) {
    const run = runs.at(-1);
    if (run?.phase === step.phase) run.steps.push(step);
    else runs.push({ phase: step.phase, steps: [step] });
  }
  return (
    <div class="plan">
      {runs.map((run) => (
        <>
          <h3>
            {run.phase} <span class="muted">{PHASES[run.phase]}</span>
          </h3>
          <ol>
            {run.steps.map((step) => (
              <StepView key={step.id} step={step} numberOf={numberOf} linked={linked} />
            ))}
          </ol>
        </>
      ))}
      {steps.length > limit.value && <button onClick={() => (limit.value += PAGE)}>Show more steps</button>}
    </div>
  );
}
