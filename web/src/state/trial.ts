import { computed } from "@preact/signals";
import type { Input } from "../../binding/protocol";
import { call } from "../engine/client";
import { schemasOf, values } from "../engine/schema";
import { type Fields, identity, origin, type PageInput, sources, type Trial, trial, update } from "./workspace";

export const TYPE = "cluster.balancer.type";
export const ADDRESS = "cluster.endpoint.address";

export const balancerTypes = computed(() => values(schemasOf(TYPE)));

export function typedFields({ type, byType }: Trial): Fields {
  return (type === undefined ? undefined : byType[type]) ?? {};
}

/**
 * What a trial lays over the files as they are now. The VIP that it makes up, or takes away, is worked out each time, so
 * that it never hides one that is typed later.
 */
export async function overridesOf(input: Input, of: Trial): Promise<{ set: PageInput["set"]; standIn?: string }> {
  if (of.type === undefined) return { set: of.settings };
  const typed = Object.entries(typedFields(of)).filter(([, value]) => value.trim() !== "");
  const set = { ...of.settings, [TYPE]: of.type, ...Object.fromEntries(typed) };
  const { topology } = await call({ op: "check", topology: true, ...input, set });
  const standIn = topology?.spareAddress;
  if (standIn) return { set: { ...set, [ADDRESS]: standIn }, standIn };
  if (topology?.entry.kind !== "local-proxy" || !topology.entry.address) return { set };
  return { set: { ...set, [ADDRESS]: null, ...(topology.entry.address6 && { [`${ADDRESS}6`]: null }) } };
}

function changeTrial(change: Partial<Trial>): void {
  update({ trial: { ...trial.value, ...change } });
}

/** Lays another balancer over the files. Choosing their own ends the trial. */
export async function tryBalancer(type: string): Promise<void> {
  if (type === trial.value.type) return;
  const asked = identity.value;
  const own = await call({ op: "check", standIns: origin.value === "link", sources: sources.value });
  if (identity.value === asked) changeTrial({ type: own.balancer === type && !own.audited ? undefined : type });
}

export function endTrial(): void {
  changeTrial({ type: undefined });
}

export function typeField(path: string, value: string): void {
  const { type, byType } = trial.value;
  if (type) changeTrial({ byType: { ...byType, [type]: { ...byType[type], [path]: value } } });
}

export function setField(path: string, value: string): void {
  if (path === TYPE) changeTrial({ type: value });
  else changeTrial({ settings: { ...trial.value.settings, [path]: value } });
}

export function dropSetting(path: string): void {
  changeTrial({ settings: Object.fromEntries(Object.entries(trial.value.settings).filter(([key]) => key !== path)) });
}
