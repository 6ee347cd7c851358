import { useSignal } from "@preact/signals";
import type { VNode } from "preact";
import { call } from "../engine/client";
import { linkTo } from "../files/link";
import { attempt } from "../state/notice";
import { input } from "../state/workspace";
import { CopyButton } from "../ui/CopyButton";
import { Dialog } from "../ui/Dialog";
import { Icon } from "../ui/Icon";

/** Where chat and mail programs begin to cut links short. */
const LONG_LINK = 8000;

interface Shared {
  document: string;
  link: string;
}

async function share(): Promise<Shared> {
  const { document, output } = await call({ op: "import", format: "yaml", ...input.value });
  // The user's own text is never the fallback: only an imported document is free of secrets.
  if (!document || !output) throw new Error("The input cannot be read, so there is nothing to share. Fix it first.");
  return { document: output.stdout, link: await linkTo(output.stdout) };
}

export function Share(): VNode {
  const shared = useSignal<Shared | undefined>(undefined);
  const { link = "", document } = shared.value ?? {};
  return (
    <>
      <button onClick={() => attempt(share().then((made) => (shared.value = made)))}>
        <Icon name="link" />
        <span class="wide-only">Share</span>
      </button>
      {link && (
        <Dialog title="Share a link" onClose={() => (shared.value = undefined)}>
          <div class="share-link">
            <input
              aria-label="Link"
              autofocus
              readOnly
              value={link}
              onFocus={(event) => event.currentTarget.select()}
            />
            <CopyButton text={link} what="link" />
          </div>
          {link.length > LONG_LINK && (
            <p>At {link.length.toLocaleString("en")} characters, some programs may cut it short.</p>
          )}
          <p>
            The link carries the document below in its fragment, which no server receives. Passwords and keys are left
            out; names, addresses, labels and templates are not.
          </p>
          <pre>{document}</pre>
        </Dialog>
      )}
    </>
  );
}
