import type { VNode } from "preact";
import type { Route, RouteClient, Stage } from "../../binding/protocol";
import { selectedHost } from "../state/view";
import { Names } from "../ui/Names";
import { CLIENTS } from "../ui/words";
import { Wires } from "./Wires";

const WAYS: Record<Route["through"], string> = {
  "local-proxy": "A proxy on their own host",
  "own-server": "Their own API server",
  server: "One API server",
  vip: "Virtual IP",
  "off-hosts": "A balancer off the hosts",
  unmapped: "A name that they map themselves",
};

/** Clients of one route that are on the same hosts, and that the last run has treated alike. */
interface Row {
  clients: string[];
  hosts: string[];
  isMoved: boolean;
  isInterrupted: boolean;
}

/** One for each host, or one alone for a client that is on none. */
function keysOf({ client, hosts }: RouteClient): string[] {
  return (hosts.length > 0 ? hosts : [""]).map((host) => `${client} ${host}`);
}

function destination({ dials, through, address }: Route): string {
  return `${dials} ${through} ${address ?? ""}`;
}

function rowsOf(route: Route, earlier: Map<string, string> | undefined, interrupted: Set<string>): Row[] {
  const rows = new Map<string, Row>();
  for (const { client, hosts } of route.clients) {
    const byFate = new Map<string, Row>();
    for (const host of hosts.length > 0 ? hosts : [""]) {
      if (host && selectedHost.value !== undefined && host !== selectedHost.value) continue;
      const key = `${client} ${host}`;
      const [isMoved, isInterrupted] = [
        earlier !== undefined && earlier.get(key) !== destination(route),
        interrupted.has(key),
      ];
      const fate = String([isMoved, isInterrupted]);
      const row = byFate.get(fate) ?? { clients: [], hosts: [], isMoved, isInterrupted };
      byFate.set(fate, row);
      if (host) row.hosts.push(host);
    }
    for (const [fate, own] of byFate) {
      const key = `${fate} ${own.hosts.join()}`;
      const row = rows.get(key) ?? own;
      rows.set(key, row);
      row.clients.push(CLIENTS[client]);
    }
  }
  return [...rows.values()];
}

function RouteView({ route, rows }: { route: Route; rows: Row[] }): VNode {
  const { dials, through, address, hosts, fault } = route;
  const isCut = rows.some(({ isInterrupted }) => isInterrupted);
  return (
    <div class="route" role="group" aria-label={`${WAYS[through]}, at ${dials}`}>
      <ul class="box clients" data-wire-out={isCut ? "broken" : fault ? "idle" : "live"}>
        {rows.map(({ clients, hosts, isMoved, isInterrupted }) => (
          <li>
            <strong>{clients.join(", ")}</strong>{" "}
            <span class="muted">
              <Names lead="on" of={hosts} />
            </span>{" "}
            {isMoved && <span class="tag added">moved here</span>}{" "}
            {isInterrupted && <span class="tag bad">interrupted</span>}
          </li>
        ))}
      </ul>
      <div class="box entry" data-wire-hub={fault ? undefined : true}>
        <h3>{WAYS[through]}</h3>
        <div class="address">{dials}</div>
        {address && !dials.includes(address) && <p>which is {address}</p>}
        {hosts.length > 0 && (
          <p>
            <Names lead={through === "vip" && hosts.length > 1 ? "held by one of" : "on"} of={hosts} />
          </p>
        )}
        {fault && <span class="tag bad">{fault}</span>}
      </div>
    </div>
  );
}

/** What each client dials between two runs, and what the run before has done to it. */
export function StagePicture({ stage, before }: { stage: Stage; before?: Stage }): VNode {
  const earlier =
    before &&
    new Map(before.routes.flatMap((route) => route.clients.flatMap(keysOf).map((key) => [key, destination(route)])));
  const interrupted = new Set(
    stage.interruptions.flatMap(({ clients, hosts }) =>
      clients.flatMap((client) => [...keysOf({ client, hosts }), `${client} `]),
    ),
  );
  const routes = stage.routes
    .map((route) => ({ route, rows: rowsOf(route, earlier, interrupted) }))
    .filter(({ rows }) => rows.length > 0);
  return (
    <div class="picture" tabIndex={0}>
      <div class="flow stage">
        {routes.map((props) => (
          <RouteView key={destination(props.route) + String(props.route.fault)} {...props} />
        ))}
        <div
          class="box backends"
          role="group"
          aria-label="API servers"
          data-wire-in="live"
          style={{ "--routes": routes.length || 1 }}
        >
          <h3>
            API servers <span class="muted">{stage.servers.length.toLocaleString("en")}</span>
          </h3>
          <p>
            <Names of={stage.servers} />
          </p>
        </div>
        <Wires />
      </div>
    </div>
  );
}
