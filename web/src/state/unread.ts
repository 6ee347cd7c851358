import { computed, signal } from "@preact/signals";
import type { LeftOut, Source } from "../../binding/protocol";
import { call } from "../engine/client";
import { follow } from "../engine/follow";
import { messageOf, notice } from "./notice";
import { sources, workspace } from "./workspace";

const found = signal<LeftOut[]>([]);

/** The files of a folder that are open, and in which the engine reads nothing. They get no tab. */
export const unread = computed(() => {
  const inFolders = new Set(sources.value.filter(({ fromFolder }) => fromFolder).map(({ name }) => name));
  return found.value.filter(({ name }) => inFolders.has(name));
});

export const leftOut = computed(() => [...unread.value, ...workspace.value.leftOut]);

export async function unreadAmong(sources: Source[]): Promise<LeftOut[]> {
  if (!sources.some(({ fromFolder }) => fromFolder)) return [];
  return (await call({ op: "select", sources })).selection?.leftOut ?? [];
}

/** An edit, or another file, can make a file count. */
export function findUnreadAsYouType(): void {
  follow(
    () => sources.value,
    unreadAmong,
    (answer) => (found.value = answer),
    (error) => (notice.value = { text: messageOf(error) }),
  );
}
