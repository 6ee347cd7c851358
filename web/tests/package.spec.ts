import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build, preview as serve } from "vite";
import { expect, fromRoot, test } from "./preview";

let project: string;

function run(command: string, ...args: string[]): string {
  return execFileSync(command, args, { cwd: project, encoding: "utf8" });
}

/** Installs the packed binding in a project outside the checkout, whose program is the example in its README. */
test.beforeAll(() => {
  project = mkdtempSync(join(tmpdir(), "fairlead-npm-"));
  writeFileSync(join(project, "package.json"), '{"type": "module"}');
  run("npm", "install", "--offline", "--no-audit", "--no-fund", fromRoot("dist/fairlead-npm.tgz"));
  const readme = readFileSync(join(project, "node_modules/fairlead/README.md"), "utf8");
  writeFileSync(join(project, "main.js"), /```js\n(.*?)```/s.exec(readme)![1]);
});

test.afterAll(() => rmSync(project, { recursive: true }));

test("the package runs in Node.js", () => {
  expect(run(process.execPath, "main.js")).toContain("/haproxy.cfg\n");
});

test("the package's types accept its example and refuse a wrong request", () => {
  const misuse = '// @ts-expect-error\nengine.call({ op: "paint" });\n';
  writeFileSync(join(project, "typed.ts"), readFileSync(join(project, "main.js"), "utf8") + misuse);
  const flags = ["--strict", "--noEmit", "--module", "nodenext", "--target", "es2022"];
  expect(run(fromRoot("web/node_modules/.bin/tsc"), ...flags, "typed.ts")).toBe("");
});

test("the package runs in a browser, bundled by Vite", async ({ page }) => {
  writeFileSync(join(project, "index.html"), '<script type="module" src="main.js"></script>');
  await build({ root: project, logLevel: "error" });
  const server = await serve({ root: project, logLevel: "error", preview: { host: "127.0.0.1", port: 0 } });
  try {
    const logged: string[] = [];
    page.on("console", (message) => logged.push(message.text()));
    await page.goto(server.resolvedUrls!.local[0]);
    await expect.poll(() => logged.join("\n")).toContain("/haproxy.cfg");
  } finally {
    await server.close();
  }
});
