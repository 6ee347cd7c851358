import type { VNode } from "preact";
import type { Diagnostic } from "../../binding/protocol";
import { forThePage } from "./hints";
import { Prose } from "./Prose";

export function Finding({ diagnostic }: { diagnostic: Diagnostic }): VNode {
  return (
    <>
      <span class="finding-message">
        <Prose text={diagnostic.message} />
      </span>
      <span class="finding-hint">
        <Prose text={forThePage(diagnostic.hint)} />
      </span>
    </>
  );
}
