import type { Client } from "../../binding/protocol";

export const CLIENTS: Record<Client, string> = {
  kubelet: "kubelet",
  "kube-proxy": "kube-proxy",
  "network-plugin": "the network plugin",
  admin: "admin.conf",
  "cluster-info": "cluster-info",
  joining: "joining hosts",
  outside: "clients outside",
};

export function count(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** A few names in full, or the first of many and how many more. */
export function names(all: string[]): string {
  return all.length <= 3
    ? all.join(", ")
    : `${all.slice(0, 2).join(", ")} and ${(all.length - 2).toLocaleString("en")} more`;
}

export function withPort(host: string, port: number): string {
  return host.includes(":") ? `[${host}]:${port}` : `${host}:${port}`;
}
