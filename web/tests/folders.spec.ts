import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, folderWith, plugin, test } from "./preview";

const HOSTS = "[kube_control_plane]\nfirst ip=192.0.2.1\nsecond ip=192.0.2.2\n[kube_node]\nthird ip=192.0.2.3\n";
const VARIABLES = "# Zürich\nloadbalancer_apiserver_type: haproxy\n";
const INVENTORY = { "hosts.ini": HOSTS, "group_vars/all.yml": VARIABLES, "host_vars/second.yml": "ip: 192.0.2.22\n" };

function renderedByPlugin(folder: string): string {
  const { artifacts } = JSON.parse(plugin("render", folder, "-o", "json"));
  return artifacts.find(({ path }: { path?: string }) => path?.endsWith("/haproxy.cfg")).content;
}

test("a folder that is picked keeps its paths, and one host's variables without it are refused", async ({
  preview,
}) => {
  const folder = folderWith("site", INVENTORY);
  await preview.pick("Open folder", folder);
  await expect(preview.fileTabs).toHaveText([
    /site\/group_vars\/all.yml/,
    /site\/host_vars\/second.yml/,
    /site\/hosts.ini/,
  ]);
  await expect(preview.host("first")).toContainText("192.0.2.1:6443");
  await expect(preview.host("second")).toContainText("192.0.2.22:6443");

  await preview.button("Close all").click();
  const loose = folderWith("loose", { "hosts.ini": HOSTS, "second.yml": "kube_vip_interface: eth1\n" });
  await preview.pick("Open files", [join(loose, "hosts.ini"), join(loose, "second.yml")]);
  await expect(preview.problems).toContainText("its variables would hold for all hosts");
});

test("a folder gives what the plugin makes of it, and each file that is left out is named", async ({ preview }) => {
  const other = "cluster: {apiServerPort: 1}\n";
  const folder = folderWith("site", {
    ...INVENTORY,
    // The last in the order of bytes wins, and a locale's order would put it first.
    "Z.yaml": "cluster: {apiServerPort: 7443}\n",
    "a.yaml": "cluster: {apiServerPort: 8443}\n",
    ".git/config.yaml": other,
    "out/.fairlead-output": "{}",
    "out/z.yaml": other,
    "photo.jpg": Buffer.from([0xff, 0xd8, 0]),
    "README.md": "Some notes.\n",
  });
  const expected = renderedByPlugin(folder);
  expect(expected).toContain("192.0.2.22:8443");
  for (const open of [() => preview.dropFolder(folder), () => preview.pick("Open folder", folder)]) {
    await open();
    expect(await preview.copy("haproxy.cfg")).toBe(expected);
    await preview.button("4 left out").click();
    await expect(preview.dialog.getByRole("listitem")).toHaveText([
      /site\/README.md .*reads nothing/,
      /site\/.git\/ .*dot/,
      /site\/out\/ .*own output/,
      /site\/photo.jpg .*not text/,
    ]);
    await preview.button("Show site/README.md").click();
    await expect(preview.editor).toHaveText("Some notes.");
    await preview.button("Close all").click();
  }
});

test("files in UTF-16 and Latin-1 are read as the plugin reads them", async ({ preview }) => {
  const marked = () => Buffer.from(`\uFEFF${VARIABLES}`, "utf16le");
  const encodings = { little: marked(), big: marked().swap16(), latin: Buffer.from(VARIABLES, "latin1") };
  for (const [name, bytes] of Object.entries(encodings)) {
    const folder = folderWith(name, { ...INVENTORY, "group_vars/all.yml": bytes });
    await preview.dropFolder(folder, name === "little" ? undefined : "Replace my files");
    expect(await preview.copy("haproxy.cfg")).toBe(renderedByPlugin(folder));
    await expect(preview.problems.getByText("is not UTF-8")).toHaveCount(name === "latin" ? 1 : 0);
  }
});

test("a folder whose links the browser hides is not called sound", async ({ preview }) => {
  const [folder, common] = [folderWith("site", INVENTORY), folderWith("common", { "all.yml": VARIABLES })];
  rmSync(join(folder, "group_vars/all.yml"));
  symlinkSync(join(common, "all.yml"), join(folder, "group_vars/all.yml"));
  await preview.dropFolder(folder);
  await expect(preview.problems).toContainText("site/group_vars/ looks empty");
  await expect(preview.problems).toContainText("does not show symbolic links");
  await expect(preview.problems).toContainText("cp -rL site copy");
});

test("a second inventory blends with the first only if the user says so", async ({ preview }) => {
  const folder = folderWith("site", INVENTORY);
  await preview.dropFolder(folder);
  rmSync(join(folder, "host_vars"), { recursive: true });
  await preview.dropFolder(folder, "Add to them");
  await expect(preview.fileTabs).toHaveCount(2);
  await expect(preview.host("second")).toContainText("192.0.2.2:6443");

  await preview.dropFolder(folderWith("lab", { "hosts.ini": HOSTS.replaceAll("first", "only") }), "Replace my files");
  await expect(preview.fileTabs).toHaveText([/lab\/hosts.ini/]);
  await expect(preview.host("only")).toBeVisible();
  await expect(preview.host("first")).toHaveCount(0);

  await preview.button("Close all").click();
  await expect(preview.problems).toHaveText("Nothing to check yet");
  await preview.button("Undo").click();
  await expect(preview.host("only")).toBeVisible();
});

test("of many files the inventory is shown first, and a fault's tab comes into view", async ({ preview }) => {
  const groups = Array.from({ length: 26 }, (_, index) => [`group_vars/all/part-${index}.yml`, "kube_owner: root\n"]);
  const folder = folderWith("site", {
    "admin.key": "-----BEGIN PRIVATE KEY-----\nabc\n-----END PRIVATE KEY-----\n",
    ...Object.fromEntries(groups),
    "group_vars/all/a.yml": "kube_apiserver_port: many\n",
    "hosts.ini": HOSTS,
  });
  await preview.dropFolder(folder);
  const active = preview.fileTabs.and(preview.page.getByRole("tab", { selected: true }));
  await expect(active).toHaveText("site/hosts.ini");
  await expect(active).toBeInViewport({ ratio: 0.9 });
  await expect(preview.fileTabs).toHaveCount(28);
  await preview.problems.getByRole("button", { name: /many/ }).click();
  await expect(active).toHaveText("site/group_vars/all/a.yml");
  await expect(active).toBeInViewport({ ratio: 0.9 });
});
