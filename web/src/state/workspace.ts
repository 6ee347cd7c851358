import { batch, computed, signal } from "@preact/signals";
import type { Diagnostic, LeftOut, Source } from "../../binding/protocol";
import type { Example } from "../files/examples";

/** Values by the paths of their fields. */
export type Fields = Record<string, string>;

/** What is laid over the files, which stay as they are. */
export interface Trial {
  /** The balancer that is being tried. */
  type?: string;
  /** What was typed for each balancer that has been tried. */
  byType: Record<string, Fields>;
  /** What holds for any balancer. */
  settings: Fields;
}

/** One cluster, as the engine gets it. */
export interface PageInput {
  sources: Source[];
  set: Record<string, string | null>;
}

/** Where files come from. Each origin has a workspace of its own, so nothing passes from one to another. */
export type Origin = "own" | "link" | Example;

export interface Workspace {
  /** Lasts through edits. With a new one, no earlier output is shown. */
  identity: symbol;
  files: Source[];
  active: string;
  /** The names of the files in order, with those that were closed. Later files override earlier ones. */
  order: string[];
  trial: Trial;
  /** What was not opened, of the folders that were. */
  leftOut: LeftOut[];
  /** The faults that a link's document cannot show by itself, and what the page has to say of a folder. */
  remarks: Diagnostic[];
  /** Whether it holds text that would be lost with it. */
  isEdited: boolean;
  pinned?: PageInput;
}

export function newWorkspace(files: Source[], more: Partial<Workspace> = {}): Workspace {
  return {
    identity: Symbol(),
    files: files.length > 0 ? files : [{ name: "cluster.yaml", text: "" }],
    active: "",
    order: [],
    trial: { byType: {}, settings: {} },
    leftOut: [],
    remarks: [],
    isEdited: false,
    ...more,
  };
}

export const origin = signal<Origin>("own");
export const workspaces = signal(new Map<Origin, Workspace>([["own", newWorkspace([])]]));
export const workspace = computed(() => workspaces.value.get(origin.value) ?? newWorkspace([]));

export const identity = computed(() => workspace.value.identity);
export const files = computed(() => workspace.value.files);
export const trial = computed(() => workspace.value.trial);
export const remarks = computed(() => workspace.value.remarks);
export const activeFile = computed(
  () => files.value.find(({ name }) => name === workspace.value.active) ?? files.value[0],
);
/** A tab that was just added is not yet a file in an unknown format. An empty file in a folder may hide another. */
export const sources = computed(() => files.value.filter((file) => hasText(file) || file.fromFolder));

export function hasText({ text }: Source): boolean {
  return text.trim() !== "";
}

export function ownWorkspace(): Workspace {
  return workspaces.value.get("own") ?? newWorkspace([]);
}

/** Shows `next` as the workspace of `of`. */
export function show(of: Origin, next: Workspace): void {
  batch(() => {
    workspaces.value = new Map(workspaces.value).set(of, next);
    origin.value = of;
  });
}

export function update(change: Partial<Workspace>): void {
  show(origin.value, { ...workspace.value, ...change });
}

export function freeName(wanted: string, taken: Source[]): string {
  let name = wanted;
  for (let number = 2; taken.some((file) => file.name === name); number++) {
    name = wanted.replace(/(\.\w+)?$/, `-${number}$1`);
  }
  return name;
}
