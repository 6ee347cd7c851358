// Prints what examples/node/runs.js should, from the JSON response on standard input.
const { revision, runs } = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
console.log("revision", revision);
for (const run of runs) console.log(run.kind, run.phase ?? run.step ?? run.task, ...run.hosts);
