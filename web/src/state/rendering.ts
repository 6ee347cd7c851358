import { batch, computed, signal } from "@preact/signals";
import type { Diagnostic, Response, Topology } from "../../binding/protocol";
import { follow } from "../engine/follow";
import { messageOf } from "./notice";
import { input, type PageInput } from "./workspace";

export interface Rendering {
  input: PageInput;
  response: Response;
}

export const latest = signal<Rendering | undefined>();
export const lastGood = signal<Rendering | undefined>();
/** From the last input that parsed, whether or not it had errors. */
export const topology = signal<Topology | undefined>();
/** Why the engine gave no answer at all. */
export const failure = signal<string | undefined>();

export const busy = computed(() => latest.value?.input !== input.value && !failure.value);
export const stale = computed(() => lastGood.value !== undefined && lastGood.value !== latest.value);

const SEVERITIES = ["error", "warning", "note"];

/** The worst first. */
export const diagnostics = computed<Diagnostic[]>(() =>
  (latest.value?.response.diagnostics ?? []).toSorted(
    (a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity),
  ),
);

export function renderAsYouType(): void {
  follow(
    () => ({ op: "render", topology: true, ...input.value }),
    (response) =>
      batch(() => {
        failure.value = undefined;
        latest.value = { input: input.value, response };
        if (response.ok) lastGood.value = latest.value;
        if (response.topology) topology.value = response.topology;
      }),
    (error) =>
      batch(() => {
        failure.value = messageOf(error);
        latest.value = undefined;
      }),
  );
}
