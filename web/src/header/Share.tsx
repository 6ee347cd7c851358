import { useSignal } from "@preact/signals";
import type { VNode } from "preact";
import type { Diagnostic, Withheld } from "../../binding/protocol";
import { attempt } from "../state/notice";
import { settled } from "../state/rendering";
import { share, type Shared } from "../state/sharing";
import { CopyButton } from "../ui/CopyButton";
import { Dialog } from "../ui/Dialog";
import { Finding } from "../ui/Finding";
import { Icon } from "../ui/Icon";
import { Names } from "../ui/Names";

/** Where chat and mail programs begin to cut links short. */
const LONG_LINK = 8000;

const REASONS: Record<Withheld["why"], string> = {
  secret: "Secrets",
  unknown: "Values of unknown fields, which may be secrets",
  unneeded: "Parts that a document does without",
};

function placeOf({ path, location }: Pick<Withheld, "path" | "location">): string {
  const line = location && `${location.source}:${location.line}`;
  return path && line ? `${path} (${line})` : (path ?? line ?? "");
}

function LeftOut({ withheld }: { withheld: Withheld[] }): VNode {
  return (
    <section aria-label="Left out">
      <h3>Left out</h3>
      <ul>
        {Object.entries(REASONS).map(([reason, title]) => {
          const places = [...new Set(withheld.filter(({ why }) => why === reason).map(placeOf))];
          return (
            places.length > 0 && (
              <li>
                {title}: <Names of={places} />
              </li>
            )
          );
        })}
        <li>Comments, and all else in your files that is not shown below.</li>
      </ul>
    </section>
  );
}

function Faults({ title, of }: { title: string; of: Diagnostic[] }): VNode | null {
  if (of.length === 0) return null;
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      <ul>
        {of.map((diagnostic) => (
          <li>
            <Finding diagnostic={diagnostic} />
            <code class="muted">{placeOf(diagnostic)}</code>
          </li>
        ))}
      </ul>
    </section>
  );
}

function Contents({ of: { link, document, withheld, carried, added } }: { of: Shared }): VNode {
  return (
    <>
      <div class="share-link">
        <input aria-label="Link" autofocus readOnly value={link} onFocus={(event) => event.currentTarget.select()} />
        <CopyButton text={link} what="link" />
      </div>
      {link.length > LONG_LINK && (
        <p>At {link.length.toLocaleString("en")} characters, some programs may cut it short.</p>
      )}
      <p>
        No server receives the link's content, but whoever has the link can read it. Look the document over: a password
        with no name beside it is only text to fairlead.
      </p>
      <LeftOut withheld={withheld} />
      <Faults title="Only the receiver sees" of={added} />
      <Faults title="Faults in the link" of={carried} />
      <h3>The document in the link</h3>
      <pre>{document}</pre>
    </>
  );
}

export function Share(): VNode {
  const shared = useSignal<Shared | undefined>(undefined);
  const make = async (): Promise<void> => {
    await settled();
    shared.value = await share();
  };
  return (
    <>
      <button title="Share" onClick={() => attempt(make())}>
        <Icon name="link" />
        <span class="wide-only">Share</span>
      </button>
      {shared.value && (
        <Dialog title="Share a link" onClose={() => (shared.value = undefined)}>
          <Contents of={shared.value} />
        </Dialog>
      )}
    </>
  );
}
