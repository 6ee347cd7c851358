import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Audited, Diagnostic, Location } from "../../binding/protocol";
import { jumpTo } from "../editor/editor";
import { diagnostics } from "../state/rendering";
import { Icon } from "../ui/Icon";
import { Names } from "../ui/Names";
import { count, withPort } from "../ui/words";
import { Wires } from "./Wires";

const ROWS = 5;

/** The worst first. */
function faultsIn(source: string, line?: number): Diagnostic[] {
  const isThere = (at?: Location): boolean => at?.source === source && (line === undefined || at.line === line);
  return diagnostics.value.filter(({ severity, location }) => severity !== "note" && isThere(location));
}

/** The hosts of one balancer have a file each, and those that say the same are drawn once. */
function alike(parts: Audited[]): [Audited, string[]][] {
  const groups = new Map<string, [Audited, string[]]>();
  for (const part of parts) {
    const key = JSON.stringify([part.program, part.addresses, part.port, part.backends, part.otherPorts]);
    groups.set(key, [groups.get(key)?.[0] ?? part, [...(groups.get(key)?.[1] ?? []), part.source]]);
  }
  return [...groups.values()];
}

function Part({ part, files }: { part: Audited; files: string[] }): VNode {
  const { program, addresses, port, otherPorts } = part;
  const faults = [...new Set(files)].flatMap((file) => faultsIn(file));
  const worst = faults.find(({ severity }) => severity === "error") ?? faults[0];
  const places = addresses.map((address) => (port ? withPort(address, port) : address));
  const rest = port ? `every address, port ${port}` : "nothing for the API";
  return (
    <div class="part">
      <h3>{program}</h3>
      {(places.length > 0 ? places : [rest]).map((place) => (
        <div class="address">{place}</div>
      ))}
      {otherPorts.length > 0 && (
        <p>
          <Names lead="also serves port" of={otherPorts.map(String)} />
        </p>
      )}
      <p>
        <Names of={[...new Set(files)]} />
      </p>
      {worst && (
        <button class="host" data-fault={worst.severity} onClick={() => worst.location && jumpTo(worst.location)}>
          <Icon name={worst.severity} />
          {count(faults.length, "fault")}
        </button>
      )}
    </div>
  );
}

function Servers({ of }: { of: Audited[] }): VNode {
  const [rows, setRows] = useState(ROWS);
  const all = of.flatMap(({ backends, servers }) => backends.map((address, at) => [address, servers[at]] as const));
  const servers = [...new Map(all.toReversed())].reverse();
  return (
    <div
      class="box backends"
      role="group"
      aria-label="API servers"
      data-wire-in={servers.length > 0 ? undefined : "live"}
    >
      <h3>API servers {servers.length > 0 && <span class="muted">{servers.length.toLocaleString("en")}</span>}</h3>
      {servers.length === 0 && <p>These files name none: the host that holds the address answers.</p>}
      {servers.slice(0, rows).map(([address, server]) => {
        const place = server?.location;
        const [fault] = place ? faultsIn(place.source, place.line) : [];
        return (
          <button
            class="host"
            data-fault={fault?.severity}
            data-wire-in={fault?.severity === "error" ? "broken" : server?.draining ? "idle" : "live"}
            title={fault?.message ?? "Show its line"}
            onClick={() => place && jumpTo(place)}
          >
            {fault && <Icon name={fault.severity} />}
            <span class="host-name">{server?.name}</span> {server?.draining && <span class="tag">draining</span>}{" "}
            <span class="address">{address}</span>
          </button>
        );
      })}
      {servers.length > rows && (
        <button class="host more" onClick={() => setRows(rows + 100)}>
          {(servers.length - rows).toLocaleString("en")} more
        </button>
      )}
    </div>
  );
}

/** The balancer that runs today, as its own files have it. What holds an address is drawn above the proxy behind it. */
export function AuditPicture({ parts }: { parts: Audited[] }): VNode {
  const isProxy = ({ program }: Audited): boolean => program === "haproxy" || program === "nginx";
  const isLocal = ({ addresses }: Audited): boolean =>
    addresses.length > 0 && addresses.every((address) => /^(127\.|::1$|localhost$)/.test(address));
  const ordered = parts.toSorted((a, b) => Number(isProxy(a)) - Number(isProxy(b)));
  return (
    <div class="picture" tabIndex={0}>
      <div class="flow">
        <div class="box clients" role="group" aria-label="Clients" data-wire-out="live">
          <h3>Clients</h3>
          <p>{parts.every(isLocal) ? "only those on the proxy's own host" : "nodes, kubectl and others"}</p>
        </div>
        <div class="box entry" role="group" aria-label="Running balancer" data-wire-hub>
          <p>What runs today</p>
          {alike(ordered).map(([part, files]) => (
            <Part part={part} files={files} />
          ))}
        </div>
        <Servers of={parts} />
        <Wires />
      </div>
    </div>
  );
}
