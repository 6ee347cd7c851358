import type { VNode } from "preact";
import { useState } from "preact/hooks";

const SHOWN = 2;
const PAGE = 200;

/** A few names in full, or the first of many and a button for the rest. With no name, not even the `lead` is shown. */
export function Names({ of, lead }: { of: string[]; lead?: string }): VNode | null {
  const [limit, setLimit] = useState(SHOWN);
  if (of.length === 0) return null;
  const shown = of.length <= limit + 1 ? of : of.slice(0, limit);
  return (
    <span class="names">
      {lead && `${lead} `}
      {shown.map((name, index) => (
        <>
          {index > 0 && " "}
          <span>{index < shown.length - 1 ? `${name},` : name}</span>
        </>
      ))}
      {shown.length < of.length && (
        <>
          {" "}
          <button class="link" onClick={() => setLimit(limit + PAGE)}>
            and {(of.length - limit).toLocaleString("en")} more
          </button>
        </>
      )}
    </span>
  );
}
