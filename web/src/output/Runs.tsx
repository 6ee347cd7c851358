import type { VNode } from "preact";
import type { Response, Run, Step } from "../../binding/protocol";
import { runsDone } from "../state/comparison";
import { Names } from "../ui/Names";
import { Prose } from "../ui/Prose";
import { count } from "../ui/words";

function whatOf(run: Run): string {
  if (run.kind === "script") return `Run each host's script with \`${run.arguments.join(" ")}\``;
  if (run.kind === "step") return `Carry out \`${run.step}\` at the ${run.target.replace("-", " ")}`;
  return `Yours to do: ${run.task.replaceAll("-", " ")}`;
}

export function RunTitle({ run }: { run: Run }): VNode {
  const { hosts, maxParallel, when } = run;
  return (
    <>
      <strong>
        <Prose text={whatOf(run)} />
      </strong>{" "}
      <Names lead="on" of={hosts} />{" "}
      {maxParallel !== undefined && hosts.length > 1 && <span class="tag">{count(maxParallel, "host")} at a time</span>}{" "}
      {when === "joined" && <span class="tag">only if joined</span>}
      {when === "not-joined" && <span class="tag">only if not yet joined</span>}
    </>
  );
}

function whysOf(run: Run, plan: Step[]): string[] {
  if (run.kind === "manual") return [run.why];
  if (run.kind === "step") return plan.filter(({ id }) => id === run.step).map(({ why }) => why);
  return (run.duties ?? []).map(({ why }) => why);
}

function showAfter(done: number): void {
  runsDone.value = done;
  // On a phone the picture is out of sight, above this list.
  document.getElementById("overview")?.scrollIntoView({ block: "nearest" });
}

/** The whole job in order. Each run leads to the picture of what it leaves. */
export function Runs({ of: { runs = [], stages, plan } }: { of: Response }): VNode | null {
  if (runs.length === 0) return null;
  return (
    <section class="runs" aria-label="Runs">
      <div class="diff-intro">
        <h3 class="grow">The job: {count(runs.length, "run")}, each after the one before</h3>
        {stages && <button onClick={() => showAfter(0)}>Step through on the picture</button>}
      </div>
      <ol>
        {runs.map((run, index) => (
          <li aria-current={runsDone.value === index + 1 ? "step" : undefined}>
            <button
              aria-label={`Show the picture after run ${index + 1}`}
              disabled={!stages}
              onClick={() => showAfter(index + 1)}
            >
              {index + 1}
            </button>
            <div>
              <RunTitle run={run} />{" "}
              {Boolean(stages?.[index + 1]?.interruptions.length) && <span class="tag bad">interrupts</span>}
              {whysOf(run, plan).map((why) => (
                <p class="muted">
                  <Prose text={why} />
                </p>
              ))}
              {run.kind === "manual" && run.command && (
                <details>
                  <summary>The command</summary>
                  <pre>{run.command}</pre>
                </details>
              )}
            </div>
          </li>
        ))}
      </ol>
    </section>
  );
}
