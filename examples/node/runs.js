// Lists a cluster's runs with the typed function: npm ci && npm run transpile && node runs.js cluster.yaml
import { readFileSync } from "node:fs";
import { typed } from "./generated/fairlead.js";

const name = process.argv[2];
const source = { name, text: readFileSync(name, "utf8"), fromFolder: false, policy: false };
const input = { sources: [source], templates: [], set: [], more: [] };
const { ok, revision, diagnostics, runs } = typed.answer({ op: "render", input, switches: {} });

for (const { severity, code, message } of diagnostics) console.error(`${severity}[${code}]: ${message}`);
console.log("revision", revision);
for (const run of runs) console.log(run.kind, run.phase ?? run.step ?? run.task, ...run.hosts);
process.exitCode = ok ? 0 : 1;
