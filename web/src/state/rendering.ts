import { batch, computed, signal } from "@preact/signals";
import type { Diagnostic, Request, Response, Topology } from "../../binding/protocol";
import { call } from "../engine/client";
import { follow } from "../engine/follow";
import { messageOf } from "./notice";
import { input, overrides, type PageInput } from "./workspace";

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

/** Of a balancer that already runs, the faults that matter are its own, and not those of its replacement. */
async function renderOrAudit(request: Request): Promise<Response> {
  const rendered = await call(request);
  const isTrial = Object.keys(overrides.peek()).length > 0;
  if (!rendered.audited || isTrial) return rendered;
  return { ...rendered, diagnostics: (await call({ ...request, op: "check" })).diagnostics };
}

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
    renderOrAudit,
  );
}
