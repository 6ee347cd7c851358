import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, fromRoot, HAPROXY, Preview, test } from "./preview";

test("the page's worker gives wasmtime's bytes for every case", async ({ preview }) => {
  const folder = fromRoot("tests/cases/expected");
  const names = readdirSync(folder).filter((name) => name.endsWith(".json"));
  expect(names.length).toBeGreaterThan(0);
  for (const name of names) {
    const { request, sha256, response } = JSON.parse(readFileSync(join(folder, name), "utf8"));
    const text = typeof request === "string" ? request : JSON.stringify(request);
    const answer = await preview.page.evaluate((sent) => window.askWorker(sent), text);
    expect.soft(JSON.parse(answer), name).toEqual(response);
    expect.soft(createHash("sha256").update(answer).digest("hex"), name).toBe(sha256);
  }
});

test("says so when the engine cannot be loaded, and tries again at the next edit", async ({ page, site }) => {
  await page.route("**/*.wasm", (route) => route.fulfill({ status: 404 }));
  const preview = new Preview(page, site);
  await preview.open();
  await expect(preview.problems).toContainText("HTTP status 404");

  await page.unrouteAll();
  await preview.paste(HAPROXY);
  await expect(preview.tab("haproxy.cfg")).toBeVisible();
  await expect(preview.button("kube-vip")).toBeVisible();
});
