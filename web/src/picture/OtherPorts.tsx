import type { VNode } from "preact";
import type { Topology, TopologyListener } from "../../binding/protocol";
import { count, names } from "../ui/words";

const LISTED = 4;

function serversOf({ to, addresses }: TopologyListener): string {
  return names([...(to ? [`each ${to} host`] : []), ...addresses]);
}

/** What the balancer carries beside the API. */
export function OtherPorts({ of: { listeners, metricsPort } }: { of: Topology }): VNode | null {
  if (listeners.length === 0 && !metricsPort) return null;
  return (
    <ul class="other-ports" aria-label="Other ports">
      {listeners.slice(0, LISTED).map((listener) => (
        <li>
          {listener.name} <span class="address">:{listener.port}</span> to {serversOf(listener)}{" "}
          <span class="address">:{listener.targetPort}</span>
        </li>
      ))}
      {listeners.length > LISTED && <li>{count(listeners.length - LISTED, "more listener")}</li>}
      {metricsPort && (
        <li>
          metrics <span class="address">:{metricsPort}</span>
        </li>
      )}
    </ul>
  );
}
