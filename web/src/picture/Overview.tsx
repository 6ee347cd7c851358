import type { VNode } from "preact";
import { comparison, runsDone } from "../state/comparison";
import { lastDrawn, latest } from "../state/rendering";
import { AuditPicture } from "./AuditPicture";
import { BalancerSwitch } from "./BalancerSwitch";
import { Picture } from "./Picture";
import { StagePicture } from "./StagePicture";
import { Stepper } from "./Stepper";

/** The cluster, the balancer that runs today, or one moment of a change. */
export function Overview(): VNode {
  const [change, done, audited] = [comparison.value, runsDone.value, lastDrawn.value?.audited];
  const stage = done === undefined ? undefined : change?.stages?.[done];
  return (
    <section id="overview" class="overview" aria-label="Who connects to what" data-stepping={stage !== undefined}>
      {change && stage && done !== undefined ? (
        <>
          <Stepper change={change} done={done} />
          <StagePicture stage={stage} before={change.stages?.[done - 1]} />
        </>
      ) : (
        <>
          <BalancerSwitch />
          <div class="drawing">
            {lastDrawn.value && lastDrawn.value !== latest.value && <span class="tag caution">Stale</span>}
            {audited ? <AuditPicture parts={audited} /> : <Picture />}
          </div>
        </>
      )}
    </section>
  );
}
