import type { Diagnostic, Topology, TopologyHost } from "../../binding/protocol";

/** Each host's worst diagnostic, by host name. */
export type Faults = Map<string, Diagnostic>;

export function faultsOf(worstFirst: Diagnostic[]): Faults {
  const faults: Faults = new Map();
  for (const diagnostic of worstFirst) {
    const { host, severity } = diagnostic;
    if (host && severity !== "note" && !faults.has(host)) faults.set(host, diagnostic);
  }
  return faults;
}

export type Groups = Record<"controlPlane" | "balancers" | "workers" | "others", TopologyHost[]>;

function groupOf({ roles, state, runsBalancer }: TopologyHost): keyof Groups {
  if (state === "absent") return "others";
  if (roles.includes("control-plane")) return "controlPlane";
  if (runsBalancer && roles.includes("balancer")) return "balancers";
  return roles.includes("worker") || runsBalancer ? "workers" : "others";
}

/** Puts each host in the one box where it is drawn. */
export function groupHosts({ hosts }: Topology): Groups {
  const groups: Groups = { controlPlane: [], balancers: [], workers: [], others: [] };
  const byName = new Intl.Collator("en", { numeric: true });
  for (const host of hosts.toSorted((a, b) => byName.compare(a.name, b.name))) groups[groupOf(host)].push(host);
  return groups;
}

export function faultyFirst(hosts: TopologyHost[], faults: Faults, selected?: string): TopologyHost[] {
  const rank = ({ name }: TopologyHost): number =>
    name === selected ? 0 : ["error", "warning", undefined].indexOf(faults.get(name)?.severity) + 1;
  return hosts.toSorted((a, b) => rank(a) - rank(b));
}

/** The hosts that stay in view when a group has over `limit`: the selected one and those with faults come first. */
export function visibleHosts(hosts: TopologyHost[], limit: number, faults: Faults, selected?: string): TopologyHost[] {
  if (hosts.length <= limit) return hosts;
  const kept = new Set(faultyFirst(hosts, faults, selected).slice(0, limit - 1));
  return hosts.filter((host) => kept.has(host));
}
