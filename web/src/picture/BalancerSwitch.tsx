import type { VNode } from "preact";
import { attempt } from "../state/notice";
import { latest, topology } from "../state/rendering";
import { ADDRESS, balancerTypes, trialFields, tryBalancer, TYPE } from "../state/trial";
import { overrides } from "../state/workspace";

function TrialField({ path }: { path: string }): VNode {
  const value = overrides.value[path];
  return (
    <label>
      <code>{path}</code>
      <input
        value={value ?? ""}
        placeholder={value === undefined ? "needed" : "unset"}
        title={path === ADDRESS && value ? "A stand-in. Nothing checks that it is free on your network." : undefined}
        spellcheck={false}
        onInput={(event) => (overrides.value = { ...overrides.value, [path]: event.currentTarget.value })}
      />
    </label>
  );
}

export function BalancerSwitch(): VNode {
  const tried = overrides.value[TYPE];
  const current = tried ?? topology.value?.balancer;
  return (
    <>
      <div class="bar">
        <h2 class="wide-only">Balancer</h2>
        <div class="switch" role="group" aria-label="Try another balancer">
          {balancerTypes.value.map(({ name, description }) => (
            <button aria-pressed={name === current} title={description} onClick={() => attempt(tryBalancer(name))}>
              {name}
            </button>
          ))}
        </div>
        {topology.value && !latest.value?.response.topology && <span class="tag caution">Stale</span>}
      </div>
      {tried && (
        <div class="trial" role="group" aria-label="Fields set over your files">
          <span>
            Trying <code>{`${TYPE}=${tried}`}</code>
          </span>
          {trialFields.value.map((path) => (
            <TrialField key={path} path={path} />
          ))}
          <button class="link" onClick={() => (overrides.value = {})}>
            Back to my files
          </button>
        </div>
      )}
    </>
  );
}
