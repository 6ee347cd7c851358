import type { VNode } from "preact";
import type { Diagnostic, TopologyHost } from "../../binding/protocol";
import { selectedHost, selectHost } from "../state/view";
import { Icon } from "../ui/Icon";
import { withPort } from "../ui/words";

interface Props {
  host: TopologyHost;
  fault?: Diagnostic;
  /** The port that the balancer dials, for a control-plane host. */
  port?: number;
  /** The kind of wire that leads to the host, if one does. */
  wire?: string;
}

export function Host({ host, fault, port, wire }: Props): VNode {
  const { name, address, state } = host;
  const selected = selectedHost.value === name;
  return (
    <button
      class="host"
      data-fault={fault?.severity}
      data-wire-in={wire}
      aria-pressed={selected}
      title={fault?.message ?? `${name}: ${host.roles.join(", ")}`}
      onClick={() => selectHost(selected ? undefined : name)}
    >
      {fault && (
        <span role="img" aria-label={`${fault.severity} ${fault.code}:`}>
          <Icon name={fault.severity} />
        </span>
      )}
      <span class="host-name">{name}</span> {state !== "active" && <span class="tag">{state}</span>}{" "}
      {host.hasLocalProxy && <span class="tag">own proxy</span>}{" "}
      <span class="address">{address ? (port ? withPort(address, port) : address) : fault && "no address"}</span>
    </button>
  );
}
