import type { VNode } from "preact";
import type { Response } from "../../binding/protocol";
import { Interruptions } from "../output/Plan";
import { RunTitle } from "../output/Runs";
import { runsDone } from "../state/comparison";
import { Icon } from "../ui/Icon";

/** Goes through a change's runs. `done` of them have ended. */
export function Stepper({ change: { runs = [], stages = [] }, done }: { change: Response; done: number }): VNode {
  const [run, stage] = [runs[done - 1], stages[done]];
  // Not `disabled`, which would take the focus from the button that was just pressed.
  const step = (label: string, icon: "back" | "forward", to: number): VNode => (
    <button
      aria-label={label}
      title={label}
      aria-disabled={!stages[to]}
      onClick={() => stages[to] && (runsDone.value = to)}
    >
      <Icon name={icon} />
    </button>
  );
  return (
    <>
      <div class="bar stepper" role="group" aria-label="Step through the runs">
        {step("Previous run", "back", done - 1)}
        {step("Next run", "forward", done + 1)}
        <h2 class="grow" aria-live="polite">
          {run ? `After run ${done} of ${runs.length}` : "Before the change"}
        </h2>
        <button onClick={() => (runsDone.value = undefined)}>Done</button>
      </div>
      <div class="this-run" role="group" aria-label="This run" tabIndex={0}>
        <p>{run ? <RunTitle run={run} /> : "The cluster as it was pinned."}</p>
        {stage?.isAhead && (
          <p class="muted">
            No plan knows who holds the VIP, so this shows the end of the next run, in which the holder follows.
          </p>
        )}
        <Interruptions gaps={stage?.interruptions} />
      </div>
    </>
  );
}
