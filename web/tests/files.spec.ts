import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, folderWith, fromRoot, HAPROXY, plugin, test } from "./preview";

const CLUSTER = { name: "cluster.yaml", text: "cluster: {balancer: {type: haproxy}}\n" };
const INVENTORY = {
  name: "inventory.ini",
  text: "[kube_control_plane]\r\nfirst ip=192.0.2.1\r\n[kube_node]\r\nsecond ip=192.0.2.2\r\n",
};

test("the menu has a working example of each balancer and each imported format", async ({ preview, page }) => {
  const inGroup = (label: string) => page.locator(`optgroup[label="Examples: ${label.toLowerCase()}"] option`);
  const balancers = await page.getByRole("group", { name: "Try another balancer" }).getByRole("button").allInnerTexts();
  const covered = new Set<string>();
  await expect(inGroup("Imported formats")).toHaveCount(readdirSync(fromRoot("examples/imports")).length);
  for (const option of await inGroup("Documents").or(inGroup("Imported formats")).all()) {
    await page.getByRole("combobox").selectOption(await option.getAttribute("value"));
    await preview.settled();
    expect.soft(await preview.problems.innerText(), (await option.textContent())!).not.toMatch(/^\d+ error/);
    for (const type of await preview.picture.locator(".switch [aria-pressed=true]").allInnerTexts()) covered.add(type);
  }
  expect([...covered].sort()).toEqual(balancers.sort());
});

test("dropped files are merged, and a diagnostic leads to its own file", async ({ preview, page }) => {
  await preview.drop([CLUSTER, INVENTORY]);
  await expect(preview.fileTabs).toHaveText(["cluster.yaml", "inventory.ini"]);
  await expect(preview.editor).toHaveText(CLUSTER.text);
  await expect(preview.host("first")).toContainText("192.0.2.1:6443");

  await preview.drop([{ name: "more.yaml", text: "cluster:\r\n  apiServerPort: many\r\n" }], "Add to them");
  await preview.fileTabs.first().click();
  await preview.problems.getByRole("button", { name: /many/ }).click();
  await expect(preview.editor).toHaveAccessibleName("Input file more.yaml");
  expect(await page.evaluate(() => getSelection()?.toString())).toContain("many");

  await preview.button("Close more.yaml").click();
  await expect(preview.problems).not.toContainText("many");
});

test("a file that is not text is refused by name, and nothing is opened", async ({ preview, page }) => {
  const chooser = page.waitForEvent("filechooser");
  await preview.button("Open files").click();
  await (
    await chooser
  ).setFiles([
    { name: CLUSTER.name, mimeType: "text/yaml", buffer: Buffer.from(CLUSTER.text) },
    { name: "photo.jpg", mimeType: "image/jpeg", buffer: Buffer.from([0xff, 0xd8, 0xff, 0xe0, 0]) },
  ]);
  await expect(preview.notice).toContainText("photo.jpg is not text");
  await expect(preview.fileTabs).toHaveText(["haproxy.yaml"]);
});

test("the archive holds the engine's files with their modes, and the plugin takes it for its own output", async ({
  preview,
  page,
}, info) => {
  const text = HAPROXY.replaceAll("worker-1", `${"w".repeat(60)}.${"x".repeat(60)}`);
  await preview.paste(text);
  const download = page.waitForEvent("download");
  await preview.button("Download all").click();
  expect((await download).suggestedFilename()).toBe("fairlead.tar.gz");
  mkdirSync(info.outputDir, { recursive: true });
  const listing = execFileSync("tar", ["-xvpzf", await (await download).path(), "-C", info.outputDir]);

  const { files } = await preview.ask({
    op: "render",
    bundle: true,
    archive: true,
    sources: [{ name: "cluster.yaml", text }],
  });
  const expected = files!.flatMap((file) => file.paths.map((path) => ({ ...file, path: `fairlead/${path}` })));
  expect(String(listing).trimEnd().split("\n")).toEqual(expected.map(({ path }) => path));
  for (const { path, mode, content } of expected) {
    expect(readFileSync(join(info.outputDir, path), "utf8")).toBe(content);
    expect(statSync(join(info.outputDir, path)).mode & 0o777).toBe(parseInt(mode, 8));
  }

  const [input, out] = [
    folderWith("input", { "cluster.yaml": text.replace(".13}", ".14}") }),
    info.outputPath("fairlead"),
  ];
  plugin("render", input, "--out", out);
  expect(readFileSync(join(out, "scripts/worker-2.sh"), "utf8")).toContain("192.0.2.14");
});
