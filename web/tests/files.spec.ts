import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, fromRoot, HAPROXY, test } from "./preview";

const CLUSTER = { name: "cluster.yaml", text: "cluster: {balancer: {type: haproxy}}\n" };
const INVENTORY = {
  name: "inventory.ini",
  text: "[kube_control_plane]\r\nfirst ip=192.0.2.1\r\n[kube_node]\r\nsecond ip=192.0.2.2\r\n",
};

test("the menu has a working example of each balancer and each imported format", async ({ preview, page }) => {
  const inGroup = (label: string) => page.locator(`optgroup[label="${label}"] option`);
  const balancers = await page.getByRole("group", { name: "Try another balancer" }).getByRole("button").allInnerTexts();
  const covered = new Set<string>();
  await expect(inGroup("Imported formats")).toHaveCount(readdirSync(fromRoot("examples/imports")).length);
  for (const option of await inGroup("Documents").or(inGroup("Imported formats")).all()) {
    await page.getByRole("combobox").selectOption(await option.getAttribute("value"));
    await preview.settled();
    expect.soft(await preview.problems.innerText(), (await option.textContent())!).not.toMatch(/^\d+ error/);
    covered.add(await preview.picture.locator(".switch [aria-pressed=true]").innerText());
  }
  expect([...covered].sort()).toEqual(balancers.sort());
});

test("dropped files are merged, and a diagnostic leads to its own file", async ({ preview, page }) => {
  await preview.drop([CLUSTER, INVENTORY]);
  await expect(preview.fileTabs).toHaveText(["cluster.yaml", "inventory.ini"]);
  await expect(preview.editor).toHaveText(CLUSTER.text);
  await expect(preview.host("first")).toContainText("192.0.2.1:6443");

  await preview.drop([{ name: "more.yaml", text: "cluster:\r\n  apiServerPort: many\r\n" }]);
  await preview.fileTabs.first().click();
  await preview.problems.getByRole("button", { name: /many/ }).click();
  await expect(preview.editor).toHaveAccessibleName("Input file more.yaml");
  expect(await page.evaluate(() => getSelection()?.toString())).toContain("many");

  await preview.button("Close more.yaml").click();
  await expect(preview.problems).not.toContainText("many");
});

test("a dropped folder keeps its paths", async ({ preview, page, context }, info) => {
  const folder = info.outputPath("site");
  mkdirSync(join(folder, "inner"), { recursive: true });
  writeFileSync(join(folder, "inner", INVENTORY.name), INVENTORY.text);
  writeFileSync(join(folder, CLUSTER.name), CLUSTER.text);
  writeFileSync(join(folder, ".hidden"), "");
  const browser = await context.newCDPSession(page);
  for (const type of ["dragEnter", "dragOver", "drop"] as const) {
    const data = { items: [], files: [folder], dragOperationsMask: 1 };
    await browser.send("Input.dispatchDragEvent", { type, x: 900, y: 700, data });
  }
  await expect(preview.fileTabs).toHaveText([/site\/cluster.yaml/, /site\/inner\/inventory.ini/]);
  await expect(preview.host("second")).toBeVisible();
});

test("a file that is not text is refused by name, and nothing is opened", async ({ preview, page }) => {
  const chooser = page.waitForEvent("filechooser");
  await preview.button("Open files").click();
  await (
    await chooser
  ).setFiles([
    { name: CLUSTER.name, mimeType: "text/yaml", buffer: Buffer.from(CLUSTER.text) },
    { name: "photo.jpg", mimeType: "image/jpeg", buffer: Buffer.from([0xff, 0xd8, 0xff]) },
  ]);
  await expect(preview.notice).toContainText("photo.jpg is not UTF-8 text");
  await expect(preview.fileTabs).toHaveText(["haproxy.yaml"]);
});

test("choosing an example over one's own text can be undone", async ({ preview }) => {
  await preview.paste(`# mine\n${HAPROXY}`);
  await preview.chooseExample("kube-vip");
  await expect(preview.editor).not.toContainText("# mine");
  await preview.button("Undo").click();
  await expect(preview.editor).toContainText("# mine");
});

test("the archive holds the engine's files, with their modes", async ({ preview, page }, info) => {
  const text = HAPROXY.replaceAll("worker-1", `${"w".repeat(60)}.${"x".repeat(60)}`);
  await preview.paste(text);
  const download = page.waitForEvent("download");
  await preview.button("Download all").click();
  expect((await download).suggestedFilename()).toBe("fairlead.tar.gz");
  mkdirSync(info.outputDir, { recursive: true });
  const listing = execFileSync("tar", ["-xvpzf", await (await download).path(), "-C", info.outputDir]);

  const { files } = await preview.ask({ op: "render", bundle: true, sources: [{ name: "haproxy.yaml", text }] });
  const expected = files!.flatMap((file) => file.paths.map((path) => ({ ...file, path: `fairlead/${path}` })));
  expect(String(listing).trimEnd().split("\n")).toEqual(expected.map(({ path }) => path));
  for (const { path, mode, content } of expected) {
    expect(readFileSync(join(info.outputDir, path), "utf8")).toBe(content);
    expect(statSync(join(info.outputDir, path)).mode & 0o777).toBe(parseInt(mode, 8));
  }
});

test("a running balancer's config is audited, and a fault leads to its line", async ({ preview, page }) => {
  const text = "defaults\n  timeout client 20s\nlisten api\n  bind :6443\n  server a a.example:6443 check\n";
  await preview.drop([{ name: "haproxy.cfg", text }]);
  await preview.problems.getByRole("button", { name: /quiet for 20s/ }).click();
  expect(await page.evaluate(() => getSelection()?.toString())).toBe("timeout client 20s");
  await expect(preview.problems).not.toContainText("missing-static-assignment");
});
