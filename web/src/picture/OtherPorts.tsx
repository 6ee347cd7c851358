import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Topology, TopologyListener } from "../../binding/protocol";
import { Names } from "../ui/Names";
import { count } from "../ui/words";

const LISTED = 4;

function serversOf({ to, addresses }: TopologyListener): string[] {
  return [...(to ? [`each ${to} host`] : []), ...addresses];
}

/** What the balancer carries beside the API. */
export function OtherPorts({ of: { listeners, metricsPort } }: { of: Topology }): VNode | null {
  const [limit, setLimit] = useState(LISTED);
  if (listeners.length === 0 && !metricsPort) return null;
  return (
    <ul class="other-ports" aria-label="Other ports">
      {listeners.slice(0, limit).map((listener) => (
        <li>
          {listener.name} <span class="address">:{listener.port}</span> to <Names of={serversOf(listener)} />{" "}
          <span class="address">:{listener.targetPort}</span>
        </li>
      ))}
      {listeners.length > limit && (
        <li>
          <button class="link" onClick={() => setLimit(Infinity)}>
            {count(listeners.length - limit, "more listener")}
          </button>
        </li>
      )}
      {metricsPort && (
        <li>
          metrics <span class="address">:{metricsPort}</span>
        </li>
      )}
    </ul>
  );
}
