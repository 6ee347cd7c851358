import { signal } from "@preact/signals";

/** A failure, or something done that can be undone. It stays until dismissed or replaced. */
interface Notice {
  text: string;
  undo?: () => void;
}

export const notice = signal<Notice | undefined>();

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Lets a task run on, and tells the user if it fails. */
export function attempt(task: Promise<unknown>): void {
  task.catch((error: unknown) => (notice.value = { text: messageOf(error) }));
}
