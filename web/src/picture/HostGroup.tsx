import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { TopologyHost } from "../../binding/protocol";
import { selectedHost } from "../state/view";
import { Dialog } from "../ui/Dialog";
import { count } from "../ui/words";
import { type Faults, faultyFirst, visibleHosts } from "./groups";
import { Host } from "./Host";

const LISTED = 100;

interface Props {
  title: string;
  hosts: TopologyHost[];
  faults: Faults;
  /** How many rows the group may take before it collapses. */
  rows: number;
  port?: number;
  wireOf?: (host: TopologyHost) => string | undefined;
}

function HostFinder({ title, hosts, faults, port, onClose }: Props & { onClose: () => void }): VNode {
  const [query, setQuery] = useState("");
  const wanted = query.trim().toLowerCase();
  const found = hosts.filter(
    ({ name, address = "" }) => name.toLowerCase().includes(wanted) || address.includes(wanted),
  );
  return (
    <Dialog title={title} onClose={onClose}>
      <input
        type="search"
        aria-label="Find a host"
        placeholder="Find a host by name or address"
        autofocus
        onInput={(event) => setQuery(event.currentTarget.value)}
      />
      <p class="muted" role="status">
        {count(found.length, "host")}
        {found.length > LISTED && `; these are the first ${LISTED}, those with faults first`}
      </p>
      <div class="found-hosts">
        {faultyFirst(found, faults)
          .slice(0, LISTED)
          .map((host) => (
            <div key={host.name} onClick={(event) => event.currentTarget.closest("dialog")?.close()}>
              <Host host={host} fault={faults.get(host.name)} port={port} />
            </div>
          ))}
      </div>
    </Dialog>
  );
}

/** A few hosts, and a button that finds any of the rest. */
export function HostGroup(props: Props): VNode {
  const { hosts, faults, rows, port, wireOf } = props;
  const [finding, setFinding] = useState(false);
  const visible = visibleHosts(hosts, rows, faults, selectedHost.value);
  const hidden = hosts.filter((host) => !visible.includes(host));
  const faulty = hidden.filter(({ name }) => faults.has(name)).length;
  return (
    <div class="hosts">
      {visible.map((host) => (
        <Host key={host.name} host={host} fault={faults.get(host.name)} port={port} wire={wireOf?.(host)} />
      ))}
      {hidden.length > 0 && (
        <button
          class="host more"
          data-wire-in={wireOf && hidden.map(wireOf).find(Boolean)}
          onClick={() => setFinding(true)}
        >
          {hidden.length.toLocaleString("en")} more{" "}
          {faulty > 0 && <span class="tag bad">{faulty.toLocaleString("en")} with faults</span>}
        </button>
      )}
      {finding && <HostFinder {...props} onClose={() => setFinding(false)} />}
    </div>
  );
}
