import { batch, computed, type ReadonlySignal, signal } from "@preact/signals";
import type { Audited, Diagnostic, Response, Source } from "../../binding/protocol";
import { call } from "../engine/client";
import { follow } from "../engine/follow";
import { messageOf } from "./notice";
import { alteredText, standInAddress } from "./remarks";
import { overridesOf } from "./trial";
import { identity, origin, type PageInput, remarks, sources, type Trial, trial } from "./workspace";

interface Wanted {
  identity: symbol;
  sources: Source[];
  trial: Trial;
  standIns: boolean;
}

export interface Rendering {
  of: Wanted;
  /** With all that the trial sets. */
  input: PageInput;
  response: Response;
  /** Of a balancer that already runs, the faults that matter are its own, and not those of its replacement. */
  diagnostics: Diagnostic[];
  audited?: Audited[];
  /** The VIP that the trial has made up. */
  standIn?: string;
}

export const wanted = computed<Wanted>(() => ({
  identity: identity.value,
  sources: sources.value,
  trial: trial.value,
  standIns: origin.value === "link",
}));

const [answered, good, drawn] = [signal<Rendering>(), signal<Rendering>(), signal<Rendering>()];

function ofTheseFiles(rendering: ReadonlySignal<Rendering | undefined>): ReadonlySignal<Rendering | undefined> {
  return computed(() => (rendering.value?.of.identity === identity.value ? rendering.value : undefined));
}

export const latest = ofTheseFiles(answered);
export const lastGood = ofTheseFiles(good);
/** The last input that parsed, whether or not it had errors. */
export const lastDrawn = ofTheseFiles(drawn);
export const topology = computed(() => lastDrawn.value?.response.topology);
/** Why the engine gave no answer at all. */
export const failure = signal<string | undefined>();

export const hasLoaded = computed(() => answered.value !== undefined);
export const busy = computed(() => latest.value?.of !== wanted.value && !failure.value);
export const stale = computed(() => lastGood.value !== undefined && lastGood.value !== latest.value);

const SEVERITIES = ["error", "warning", "note"];

/** The worst first. */
export const diagnostics = computed<Diagnostic[]>(() =>
  [...(latest.value?.diagnostics ?? []), ...remarks.value].sort(
    (a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity),
  ),
);

async function render(of: Wanted): Promise<Rendering> {
  const { sources, standIns } = of;
  const { set, standIn } = await overridesOf({ sources }, of.trial);
  const response = await call({ op: "render", topology: true, standIns, sources, set });
  // A rendering passes over the configs that lie in a folder beside a whole description.
  const mayRun = of.trial.type === undefined && (response.audited ?? sources.some(({ fromFolder }) => fromFolder));
  const audit = mayRun ? await call({ op: "check", standIns, sources, set }) : undefined;
  const found = sources.length > 0 ? (audit?.audited ? audit : response).diagnostics : [];
  const diagnostics = [...found, ...sources.flatMap(alteredText), ...(standIn ? [standInAddress(standIn)] : [])];
  return { of, input: { sources, set }, response, diagnostics, audited: audit?.audited, standIn };
}

export function renderAsYouType(): void {
  follow(
    () => wanted.value,
    render,
    (rendering) =>
      batch(() => {
        failure.value = undefined;
        answered.value = rendering;
        if (rendering.response.ok) good.value = rendering;
        if (rendering.response.topology && rendering.of.sources.length > 0) drawn.value = rendering;
      }),
    (error) =>
      batch(() => {
        failure.value = messageOf(error);
        answered.value = undefined;
      }),
  );
}

/** Waits until `latest` is of the text on the screen, so that the last keystrokes are in what is shared or saved. */
export function settled(): Promise<void> {
  if (!busy.peek()) return Promise.resolve();
  return new Promise((resolve) => {
    const stop = busy.subscribe((isBusy) => {
      if (isBusy) return;
      stop();
      resolve();
    });
  });
}
