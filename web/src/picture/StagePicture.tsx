import type { VNode } from "preact";
import type { Client, Route, RouteClient, Stage } from "../../binding/protocol";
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

/** What the last run has done to a client. */
interface Fate {
  isMoved: boolean;
  isInterrupted: boolean;
}

/** Clients that are on the same hosts, and have had the same fate. */
interface Row extends Fate {
  clients: string[];
  hosts: string[];
}

/** One for each host, or one with no host for clients that are on none. */
function eachOf({ client, hosts }: RouteClient): { client: Client; host: string; key: string }[] {
  return (hosts.length > 0 ? hosts : [""]).map((host) => ({ client, host, key: `${client} ${host}` }));
}

function destination({ dials, through, address }: Route): string {
  return `${dials} ${through} ${address ?? ""}`;
}

function grouped<T>(items: T[], keyOf: (item: T) => unknown): [T, ...T[]][] {
  const groups = new Map<string, [T, ...T[]]>();
  for (const item of items) {
    const key = JSON.stringify(keyOf(item));
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups.values()];
}

function rowsOf(routes: Route[], fateOf: (key: string, route: Route) => Fate): Row[] {
  const all = routes
    .flatMap((route) => route.clients.flatMap(eachOf).map((one) => ({ ...one, fate: fateOf(one.key, route) })))
    .filter(({ host }) => !host || host === (selectedHost.value ?? host));
  const ofOneKind = grouped(all, ({ client, fate }) => [client, fate]).map((alike) => ({
    ...alike[0],
    hosts: alike.map(({ host }) => host).filter(Boolean),
  }));
  return grouped(ofOneKind, ({ hosts, fate }) => [hosts, fate]).map((alike) => ({
    ...alike[0].fate,
    hosts: alike[0].hosts,
    clients: alike.map(({ client }) => CLIENTS[client]),
  }));
}

function RouteView({ routes, rows }: { routes: [Route, ...Route[]]; rows: Row[] }): VNode {
  const { through, address, hosts, fault } = routes[0];
  const dials = routes.map((route) => route.dials);
  const isCut = rows.some(({ isInterrupted }) => isInterrupted);
  return (
    <div class="route" role="group" aria-label={`${WAYS[through]}, at ${dials.join(", ")}`}>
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
        <div class="address">
          <Names of={dials} />
        </div>
        {address && !routes[0].dials.includes(address) && <p>which is {address}</p>}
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
  const earlier = new Map(
    before?.routes.flatMap((route) => route.clients.flatMap(eachOf).map(({ key }) => [key, destination(route)])),
  );
  // An interruption's hosts are those of its clients that are on any.
  const cutOff = stage.interruptions.flatMap(({ clients, hosts }) =>
    clients.flatMap((client) => eachOf({ client, hosts: [...hosts, ""] })),
  );
  const interrupted = new Set(cutOff.map(({ key }) => key));
  const fateOf = (key: string, route: Route): Fate => ({
    isMoved: before !== undefined && earlier.get(key) !== destination(route),
    isInterrupted: interrupted.has(key),
  });
  // Each server has an address of its own, and one box does for them all.
  const routes = grouped(stage.routes, (route) => [route.through === "own-server" || destination(route), route.fault])
    .map((alike) => ({ routes: alike, rows: rowsOf(alike, fateOf) }))
    .filter(({ rows }) => rows.length > 0);
  return (
    <div class="picture" tabIndex={0}>
      <div class="flow stage">
        {routes.map((props) => (
          <RouteView key={destination(props.routes[0]) + String(props.routes[0].fault)} {...props} />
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
