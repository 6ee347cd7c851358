import { signal } from "@preact/signals";
import type { Response } from "../../binding/protocol";
import { follow } from "../engine/follow";
import { messageOf, notice } from "./notice";
import { lastGood } from "./rendering";
import { selectedHost } from "./view";
import type { PageInput } from "./workspace";

export const pinned = signal<PageInput | undefined>();
export const comparison = signal<Response | undefined>();

export function pin(version: PageInput | undefined): void {
  pinned.value = version;
  comparison.value = undefined;
}

export function compareAsYouType(): void {
  follow(
    () => pinned.value && { op: "diff", old: pinned.value, new: lastGood.value?.input, host: selectedHost.value },
    (response) => (comparison.value = response),
    (error) => (notice.value = { text: `The comparison failed: ${messageOf(error)}` }),
  );
}
