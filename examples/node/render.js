// Renders a cluster file with the component: npm ci && npm run transpile && node render.js cluster.yaml
import { readFileSync } from "node:fs";
import { engine } from "./generated/fairlead.js";

const name = process.argv[2];
const request = { op: "render", sources: [{ name, text: readFileSync(name, "utf8") }] };
const response = JSON.parse(engine.call(JSON.stringify(request)));

for (const { severity, code, message } of response.diagnostics) console.error(`${severity}[${code}]: ${message}`);
for (const { sha256, id } of response.artifacts) console.log(sha256, id);
process.exitCode = response.ok ? 0 : 1;
