import { batch, computed, signal } from "@preact/signals";
import type { Response } from "../../binding/protocol";
import { call } from "../engine/client";
import { follow } from "../engine/follow";
import { messageOf, notice } from "./notice";
import { latest, type Rendering } from "./rendering";
import { type PageInput, update, workspace } from "./workspace";

export const pinned = computed(() => workspace.value.pinned);

const answer = signal<{ old: PageInput; now: Rendering; response?: Response }>();
/** Of the input as it is, errors and all. */
export const comparison = computed(() => (answer.value?.old === pinned.value ? answer.value?.response : undefined));

export const isComparing = computed(
  () =>
    Boolean(pinned.value && latest.value) && (answer.value?.old !== pinned.value || answer.value?.now !== latest.value),
);

/** How many of the change's runs are done in the picture. Absent while it shows the cluster itself. */
export const runsDone = signal<number | undefined>();

export function pin(version: PageInput | undefined): void {
  update({ pinned: version && { ...version } });
}

export function compareAsYouType(): void {
  follow(
    () => pinned.value && latest.value && { old: pinned.value, now: latest.value },
    async ({ old, now }) => ({
      old,
      now,
      response: await call({ op: "diff", stages: true, standIns: now.of.standIns, old, new: now.input }),
    }),
    (answered) =>
      batch(() => {
        answer.value = answered;
        runsDone.value = undefined;
      }),
    (error) => {
      answer.value = pinned.value && latest.value && { old: pinned.value, now: latest.value };
      notice.value = { text: `The comparison failed: ${messageOf(error)}` };
    },
  );
}
