import type { Locator } from "@playwright/test";
import { expect, HAPROXY, test } from "./preview";

const MINE =
  "cluster: {balancer: {type: nginx}}\nhosts: [{name: mine, roles: [control-plane], address: 198.51.100.1}]\n";
const FILES = [
  { name: "cluster.yaml", text: HAPROXY },
  { name: "port.yaml", text: "cluster: {apiServerPort: 7443}\n" },
  { name: "name.yaml", text: "cluster: {name: mine}\n" },
];

test("nothing of an example gets into what is added, pasted or dropped", async ({ preview, page }) => {
  const pasteAfterClicking = async (place: Locator): Promise<void> => {
    await page.evaluate((text) => navigator.clipboard.writeText(text), MINE);
    await place.click();
    await page.keyboard.press("ControlOrMeta+v");
  };
  const ways = [
    () => preview.paste(MINE),
    () => pasteAfterClicking(preview.editor),
    () => pasteAfterClicking(page.getByRole("heading", { level: 1 })),
    () => preview.drop([{ name: "cluster.yaml", text: MINE }]),
    () =>
      preview
        .button("Add a file")
        .click()
        .then(() => preview.paste(MINE)),
  ];
  for (const bring of ways) {
    await preview.chooseExample("kubespray-folder");
    await preview.tryBalancer("kube-vip");
    await bring();
    await expect(preview.fileTabs).toHaveText(["cluster.yaml"]);
    await expect(preview.picture.locator(".host-name")).toHaveText(["mine"]);
    await expect(preview.button("nginx")).toHaveAttribute("aria-pressed", "true");
    await expect(page.getByText("Trying")).toHaveCount(0);
    await preview.button("Close all").click();
  }
});

test("an example's output is never the last good one of the user's text", async ({ preview }) => {
  await preview.paste("cluster: [");
  await expect(preview.output).toContainText("The output appears once");
  await expect(preview.picture.locator(".host")).toHaveCount(0);
});

test("an example and the user's files each keep their own text and trial", async ({ preview }) => {
  await preview.editor.press("ControlOrMeta+Home");
  await preview.editor.pressSequentially("# note");
  await preview.paste(MINE);
  await preview.tryBalancer("haproxy");
  await preview.chooseExample("haproxy");
  await expect(preview.editor).toContainText("# note");
  await expect(preview.picture).not.toContainText("Trying");
  await preview.button("Reset").click();
  await expect(preview.editor).not.toContainText("# note");

  await preview.chooseExample("Your files");
  expect(await preview.text()).toBe(MINE);
  await expect(preview.picture).toContainText("Trying haproxy");
});

test("undoing a close keeps the edits that came after it", async ({ preview }) => {
  await preview.drop(FILES);
  await preview.fileTabs.nth(1).click();
  await preview.button("Close port.yaml").click();
  await preview.fileTabs.first().click();
  const edited = HAPROXY.replace("192.0.2.13", "192.0.2.14");
  await preview.paste(edited);
  await preview.button("Undo").click();
  await expect(preview.fileTabs).toHaveText(FILES.map(({ name }) => name));
  await expect(preview.host("cp-3")).toContainText("192.0.2.14:7443");
  await preview.fileTabs.first().click();
  expect(await preview.text()).toBe(edited);
});

test("all that was closed or replaced can be reopened, in any order", async ({ preview }) => {
  const reopen = async (closed: number, name: string): Promise<void> => {
    await preview.button(`${closed} closed`).click();
    await preview.button(`Reopen ${name}`).click();
  };
  await preview.drop(FILES);
  await preview.button("Close cluster.yaml").click();
  await preview.button("Close port.yaml").click();
  await reopen(2, "cluster.yaml");
  expect(await preview.text()).toBe(HAPROXY);
  await reopen(1, "port.yaml");

  await preview.drop([{ name: "mine.yaml", text: MINE }], "Replace my files");
  await reopen(1, "cluster.yaml, port.yaml, name.yaml");
  await expect(preview.host("cp-3")).toContainText("192.0.2.13:7443");
  await reopen(1, "mine.yaml");
  expect(await preview.text()).toBe(MINE);
});

test("the browser asks before a reload takes the user's text", async ({ preview, page }) => {
  await preview.paste(MINE);
  await preview.chooseExample("kube-vip");
  await preview.editor.click();
  const question = page.waitForEvent("dialog");
  await page.evaluate(() => setTimeout(() => location.reload()));
  expect((await question).type()).toBe("beforeunload");
  await (await question).dismiss();
  await preview.chooseExample("Your files");
  expect(await preview.text()).toBe(MINE);
});

test("a trial's values outlast a second click, and a look at another balancer", async ({ preview }) => {
  const address = preview.field("cluster.endpoint.address");
  await preview.paste(HAPROXY);
  await preview.tryBalancer("kube-vip");
  await address.fill("192.0.2.77");
  await preview.tryBalancer("kube-vip");
  await expect(address).toHaveValue("192.0.2.77");
  await preview.tryBalancer("haproxy");
  await expect(address).toHaveCount(0);
  await preview.tryBalancer("kube-vip");
  await expect(address).toHaveValue("192.0.2.77");
});
