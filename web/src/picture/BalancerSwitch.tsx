import { computed } from "@preact/signals";
import type { VNode } from "preact";
import { hasType, schemasOf } from "../engine/schema";
import { attempt } from "../state/notice";
import { lastDrawn, latest, topology } from "../state/rendering";
import {
  ADDRESS,
  balancerTypes,
  dropSetting,
  endTrial,
  setField,
  tryBalancer,
  TYPE,
  typedFields,
  typeField,
} from "../state/trial";
import { trial } from "../state/workspace";
import { Icon } from "../ui/Icon";

/** The fields that a trial sets, and those that the engine finds fault with and that one line can fill. */
const trialFields = computed<string[]>(() => {
  const faulty = (latest.value?.diagnostics ?? [])
    .filter(({ severity, path }) => severity === "error" && path.startsWith("cluster."))
    .map(({ path }) => path)
    .filter((path) => ["string", "integer"].some((type) => hasType(schemasOf(path), type)));
  const set = [...Object.keys(latest.value?.input.set ?? {}), ...Object.keys(typedFields(trial.value))];
  return [...new Set([...set, ...faulty])].filter((path) => path !== TYPE && !(path in trial.value.settings)).sort();
});

interface FieldProps {
  path: string;
  value: string;
  placeholder: string;
  onInput: (path: string, value: string) => void;
}

function Field({ path, value, placeholder, onInput }: FieldProps): VNode {
  return (
    <label>
      <code>{path}</code>
      <input
        value={value}
        placeholder={placeholder}
        spellcheck={false}
        onInput={(event) => onInput(path, event.currentTarget.value)}
      />
    </label>
  );
}

function placeholderOf(path: string): string {
  const { standIn, input } = latest.value ?? {};
  if (path === ADDRESS && standIn) return `${standIn}, made up`;
  return input?.set[path] === null ? "unset" : "needed";
}

function Overrides(): VNode | null {
  const { type, settings } = trial.value;
  if (type === undefined && Object.keys(settings).length === 0) return null;
  const typed = typedFields(trial.value);
  return (
    <div class="trial" role="group" aria-label="Fields set over your files">
      {type !== undefined && (
        <>
          <span>
            Trying <strong>{type}</strong>.{" "}
            <button class="link" onClick={endTrial}>
              End the trial
            </button>
          </span>
          {trialFields.value.map((path) => (
            <Field
              key={path}
              path={path}
              value={typed[path] ?? ""}
              placeholder={placeholderOf(path)}
              onInput={typeField}
            />
          ))}
        </>
      )}
      {Object.entries(settings).map(([path, value]) => (
        <span key={path} class="one-setting">
          <Field path={path} value={value} placeholder="unset" onInput={setField} />
          <button class="plain" aria-label={`Remove the setting ${path}`} onClick={() => dropSetting(path)}>
            <Icon name="close" />
          </button>
        </span>
      ))}
    </div>
  );
}

export function BalancerSwitch(): VNode {
  const current = trial.value.type ?? (lastDrawn.value?.audited ? undefined : topology.value?.balancer);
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
      </div>
      <Overrides />
    </>
  );
}
