import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Response } from "../../binding/protocol";
import { call } from "../engine/client";
import { attempt } from "../state/notice";
import { openRule } from "../state/view";
import { Dialog } from "../ui/Dialog";
import { Markdown } from "../ui/Markdown";

export function RulePage({ code }: { code: string }): VNode | null {
  const [explained, setExplained] = useState<Response>();
  useEffect(() => attempt(call({ op: "explain", code }).then(setExplained)), [code]);
  if (!explained) return null;
  // The dialog's title stands for the page's own.
  const page = explained.rules?.[0]?.page.replace(new RegExp(`^#+ \`?${code}\`?\n`), "");
  return (
    <Dialog title={code} onClose={() => (openRule.value = undefined)}>
      <Markdown text={page ?? "This is not a built-in rule. Look for it under `policy.rules` in the input."} />
    </Dialog>
  );
}
