import type { Locator } from "@playwright/test";
import { expect, HAPROXY, test } from "./preview";

test("opens on the haproxy example, rendered", async ({ preview }) => {
  await expect(preview.fileTabs).toHaveText(["haproxy.yaml"]);
  await expect(preview.problems).toHaveText("No problems");
  await expect(preview.tab("haproxy.cfg")).toHaveAttribute("aria-selected", "true");
  await expect(preview.artifact.locator(".syntax-keyword", { hasText: "global" })).toBeVisible();
  expect(preview.page.workers()).toHaveLength(1);
});

test("renders as you type, and keeps the last good output while the input is broken", async ({ preview, page }) => {
  await preview.paste(HAPROXY);
  await page.keyboard.insertText("  - {name: cp-9, roles: [control-plane], address: 192.0.2.9}");
  await expect(preview.host("cp-9")).toContainText("192.0.2.9:6443");
  await preview.button("Copy haproxy.cfg").click();
  const good = await preview.clipboard();
  expect(good).toContain("192.0.2.9:6443");

  await preview.editor.press("Backspace");
  await expect(preview.problems).toContainText("invalid-syntax");
  await expect(preview.output).toContainText("Stale.");
  await expect(preview.picture).toContainText("Stale");
  await expect(preview.button("Download all")).toBeDisabled();
  await preview.button("Copy haproxy.cfg").click();
  expect(await preview.clipboard()).toBe(good);

  await preview.editor.pressSequentially("9}");
  await expect(preview.host("cp-9")).toContainText("192.0.2.99:6443");
  await expect(page.getByText("Stale")).toHaveCount(0);
});

test("underlines and jumps to the right text after non-ASCII characters", async ({ preview, page }) => {
  const host = `  - {labels: {note: "é日本🚢🚢"}, name: w, roles: [worker], adress: 192.0.2.99}\n`;
  await preview.paste(`# 🚢 häfen\n${HAPROXY}${host}`);
  await expect(preview.editor.locator(".cm-lintRange-error")).toHaveText("adress");

  await preview.problems.getByRole("button", { name: /adress/ }).click();
  await expect(preview.editor).toBeFocused();
  expect(await page.evaluate(() => getSelection()?.toString())).toBe("adress");
});

test("a diagnostic leads to its hint and its rule's page", async ({ preview, page }) => {
  await preview.chooseExample("missing-static-assignment");
  const hint = await preview.problems.locator(".finding-hint").first().innerText();
  expect(hint).not.toBe("");
  await preview.editor.locator(".cm-lintRange-error").first().hover();
  const tooltip = page.locator(".cm-tooltip-lint");
  await expect(tooltip).toContainText(hint);

  await tooltip.getByRole("button", { name: /missing-static-assignment/ }).click();
  const { rules } = await preview.ask({ op: "explain", code: "missing-static-assignment" });
  const [, example] = /```yaml\n(.*?)\n```/s.exec(rules![0].page)!;
  await expect(preview.dialog.locator("pre").first()).toHaveText(example);
});

test("a line that is typed again is drawn where it was", async ({ preview, page }) => {
  await preview.paste(HAPROXY);
  const left = (key: Locator) => key.evaluate((element) => element.getBoundingClientRect().left);
  await preview.editor.getByText("balancer", { exact: true }).click();
  await page.keyboard.press("End");
  await page.keyboard.press("Shift+Home");
  await page.keyboard.type("name: typed");
  await preview.settled();
  const typed = preview.editor.locator(".cm-line", { hasText: "typed" }).getByText("name", { exact: true });
  expect(await left(typed)).toBeCloseTo(await left(preview.editor.getByText("endpoint", { exact: true })), 0);
});

test("F8 goes through the faults of all the files", async ({ preview, page }) => {
  await preview.drop([
    { name: "a.yaml", text: `${HAPROXY}first: 1\nsecond: 2\n` },
    { name: "b.yaml", text: "cluster: {third: 3}\n" },
  ]);
  await preview.editor.focus();
  const keys = { F8: ["first", "second", "third", "first"], "Shift+F8": ["third", "second"] };
  for (const [key, words] of Object.entries(keys)) {
    for (const word of words) {
      await page.keyboard.press(key);
      await expect.poll(() => page.evaluate(() => getSelection()?.toString())).toBe(word);
    }
  }
});

test("the first screen says to paste or drop", async ({ preview, page }) => {
  await expect(page.getByText("Paste or drop", { exact: true })).toBeInViewport();
  await preview.button("Start empty").click();
  await expect(preview.editor).toBeFocused();
  await expect(preview.problems).toHaveText("Nothing to check yet");
});

test("a hint offers a setting where the command line has a flag", async ({ preview, page }) => {
  await preview.paste("[kube_control_plane]\nfirst ip=192.0.2.1\n[kube_node]\nsecond ip=192.0.2.2\n");
  await expect(preview.problems).toContainText("the setting cluster.balancer.type");
  await expect(page.locator("body")).not.toContainText("--set");
  await preview.button("Set it here").click();
  await preview.dialog.getByLabel("Value").fill("nginx");
  await page.keyboard.press("Enter");
  await expect(preview.tab("nginx.conf")).toBeVisible();

  await preview.paste(HAPROXY.replace("domain: api.test.example", "address: 192.0.2.10"));
  await preview.button("End the trial").click();
  await expect(preview.problems).toContainText("an empty setting for cluster.endpoint.address");
  await preview.button("Set it here").click();
  await preview.button("Set").click();
  await expect(preview.field("cluster.endpoint.address")).toHaveAttribute("placeholder", "unset");
  await expect(preview.problems).not.toContainText("unused-endpoint-address");
  await preview.button("Remove the setting cluster.endpoint.address").click();
  await expect(preview.problems).toContainText("unused-endpoint-address");
});
