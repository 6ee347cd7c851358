import { computed } from "@preact/signals";
import type { Topology } from "../../binding/protocol";
import { call } from "../engine/client";
import { hasType, schemasOf, values } from "../engine/schema";
import { diagnostics } from "./rendering";
import { files, input, overrides, type Overrides } from "./workspace";

export const TYPE = "cluster.balancer.type";
export const ADDRESS = "cluster.endpoint.address";

export const balancerTypes = computed(() => values(schemasOf(TYPE)));

/** The fields that a trial sets, and those that the engine finds fault with and that one line can fill. */
export const trialFields = computed<string[]>(() => {
  if (!(TYPE in overrides.value)) return [];
  const faulty = diagnostics.value
    .filter(({ severity, path }) => severity === "error" && path.startsWith("cluster."))
    .map(({ path }) => path)
    .filter((path) => ["string", "integer"].some((type) => hasType(schemasOf(path), type)));
  return [...new Set([...Object.keys(overrides.value), ...faulty])].filter((path) => path !== TYPE).sort();
});

/** A stand-in for the user to replace: the nearest address to the first backend's that no host has. */
function standInAddress({ hosts }: Topology): string {
  const taken = new Set(hosts.map(({ address }) => address));
  const first = hosts.find(({ backend, address }) => backend && address)?.address ?? "";
  const [, network = "", digits] = /^(.*[.:])(\w+)$/.exec(first) ?? [];
  if (!digits) return "";
  const radix = network.endsWith(":") ? 16 : 10;
  const last = parseInt(digits, radix);
  const nearby = Array.from({ length: 250 }, (_, distance) => [last - distance, last + distance]).flat();
  const usable = nearby.filter((number) => number > 1 && (radix === 16 || number < 255));
  return usable.map((number) => network + number.toString(radix)).find((address) => !taken.has(address)) ?? "";
}

async function overridesFor(type: string): Promise<Overrides> {
  const { sources } = input.value;
  const own = await call({ op: "check", topology: true, sources });
  if (own.topology?.balancer === type) return {};
  const set = { [TYPE]: type };
  const { topology } = await call({ op: "check", topology: true, sources, set });
  if (!topology) return set;
  const { kind, address, address6 } = topology.entry;
  if (kind === "local-proxy" && address) return { ...set, [ADDRESS]: null, ...(address6 && { [`${ADDRESS}6`]: null }) };
  if (kind === "vip" && !address) return { ...set, [ADDRESS]: standInAddress(topology) };
  return set;
}

/** Lays another balancer over the files, which stay as they are. */
export async function tryBalancer(type: string): Promise<void> {
  const asked = files.value;
  const next = await overridesFor(type);
  if (files.value[0]?.id === asked[0]?.id) overrides.value = next;
}
