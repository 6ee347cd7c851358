import { computed } from "@preact/signals";
import type { VNode } from "preact";
import type { Topology, TopologyHost } from "../../binding/protocol";
import { diagnostics, topology } from "../state/rendering";
import { Names } from "../ui/Names";
import { count, withPort } from "../ui/words";
import { faultsOf, groupHosts } from "./groups";
import { HostGroup } from "./HostGroup";
import { OtherPorts } from "./OtherPorts";
import { Wires } from "./Wires";

const ENTRY_TITLES = {
  "local-proxy": "Local proxy",
  vip: "Virtual IP",
  "node-port": "Hosted Service",
  provider: "Cloud balancer",
  external: "External balancer",
};

const groups = computed(() => topology.value && groupHosts(topology.value));
const faults = computed(() => faultsOf(diagnostics.value));

function wireOf({ name, backend }: TopologyHost): string {
  if (faults.value.get(name)?.severity === "error") return "broken";
  return backend ? "live" : "idle";
}

function Heading({ title, hosts }: { title: string; hosts: TopologyHost[] }): VNode {
  return (
    <h3>
      {title} <span class="muted">{hosts.length.toLocaleString("en")}</span>
    </h3>
  );
}

function Entry({ of, balancers }: { of: Topology; balancers: TopologyHost[] }): VNode {
  const { balancer, entry } = of;
  const runners = of.hosts
    .filter(({ runsBalancer, state }) => runsBalancer && state !== "absent")
    .map(({ name }) => name);
  const places = [entry.domain, entry.address, entry.address6].filter((place) => typeof place === "string");
  const local = entry.kind === "local-proxy";
  const where = local && runners.length > 1 ? `each of ${count(runners.length, "worker")}` : <Names of={runners} />;
  return (
    <div class="box entry" role="group" aria-label="Balancer" data-wire-hub>
      <h3>{balancer ? ENTRY_TITLES[entry.kind] : "No balancer yet"}</h3>
      {balancer && places.map((place) => <div class="address">{withPort(place, entry.port)}</div>)}
      {balancer && places.length === 0 && (
        <div class="address">
          {local ? "loopback" : "no address yet"}, port {entry.port}
        </div>
      )}
      <p>
        <strong>{balancer}</strong> {runners.length > 0 && balancers.length === 0 && <>on {where}</>}
        {!balancer && "Choose one above."}
      </p>
      {balancers.length > 0 && <HostGroup title="Balancer hosts" hosts={balancers} faults={faults.value} rows={3} />}
      <OtherPorts of={of} />
    </div>
  );
}

/** Who connects to what: clients on the left, the way in, and the API servers on the right. */
export function Picture(): VNode {
  const drawn = topology.value;
  if (!drawn || !groups.value) return <p class="picture empty">The picture appears once the input can be read.</p>;
  const { controlPlane, balancers, workers, others } = groups.value;
  // Nothing outside a worker can reach the proxy on its loopback.
  const openToAll = drawn.entry.kind !== "local-proxy";
  const { localProxyPort } = drawn;
  const whoElse = workers.length > 0 ? "and other clients, such as kubectl" : "nodes, kubectl and others";
  return (
    <div class="picture">
      <div class="flow">
        <div class="box clients" role="group" aria-label="Clients" data-wire-out="live">
          {workers.length === 0 && openToAll ? <h3>Clients</h3> : <Heading title="Workers" hosts={workers} />}
          <HostGroup title="Workers" hosts={workers} faults={faults.value} rows={4} />
          {localProxyPort && (
            <p>
              Each node reaches the control plane by itself, at{" "}
              <span class="address">{withPort("127.0.0.1", localProxyPort)}</span>.
            </p>
          )}
          {openToAll && <p>{localProxyPort ? "People and joining hosts use the balancer." : whoElse}</p>}
        </div>
        <Entry of={drawn} balancers={balancers} />
        <div class="box backends" role="group" aria-label="Control plane">
          <Heading title="Control plane" hosts={controlPlane} />
          <HostGroup
            title="Control plane"
            hosts={controlPlane}
            faults={faults.value}
            rows={5}
            port={drawn.apiServerPort}
            wireOf={wireOf}
          />
        </div>
        <Wires />
      </div>
      {others.length > 0 && (
        <div class="others" role="group" aria-label="Other hosts">
          <Heading title="Other hosts" hosts={others} />
          <HostGroup title="Other hosts" hosts={others} faults={faults.value} rows={3} />
        </div>
      )}
    </div>
  );
}
