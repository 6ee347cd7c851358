import { computed, signal } from "@preact/signals";
import { topology } from "./rendering";

export type OutputTab = "files" | "plan" | "diff";

export const outputTab = signal<OutputTab>("files");
export const chosenArtifact = signal<string | undefined>();
/** The code of the rule whose page is open. */
export const openRule = signal<string | undefined>();

/** The field and the value that the dialog for a setting starts with, while it is open. */
export const newSetting = signal<{ path: string; value: string } | undefined>();

const chosenHost = signal<string | undefined>();

/** The host that the output is narrowed to, for as long as the input has it. */
export const selectedHost = computed(() => topology.value?.hosts.find(({ name }) => name === chosenHost.value)?.name);

export function selectHost(name: string | undefined): void {
  chosenHost.value = name;
}

export function ofSelectedHost<T extends { hosts: string[] }>(items: T[] = []): T[] {
  const host = selectedHost.value;
  return host === undefined ? items : items.filter(({ hosts }) => hosts.includes(host));
}
