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

test("completes fields and values from the schema", async ({ preview, page }) => {
  const options = page.locator(".cm-tooltip-autocomplete").getByRole("option");
  const offered = async (marked: string): Promise<string[]> => {
    const [before, after] = marked.split("|");
    await preview.paste(before + after);
    for (let moves = after.length; moves > 0; moves--) await page.keyboard.press("ArrowLeft");
    await page.keyboard.press("Control+Space");
    await expect(options.first()).toBeVisible();
    return options.allInnerTexts();
  };
  expect(await offered("cluster:\n  name: a\n  endpoint:\n    port: 1\n    |")).toEqual([
    "address",
    "address6",
    "domain",
    "floating",
  ]);
  expect(await offered("cluster:\n  balancer: {type: k|}")).toEqual(["keepalived", "kube-vip"]);
  expect(await offered("hosts:\n- name: a\n  roles: [etcd, wor|]")).toEqual(["worker"]);
  expect(await offered("hosts:\n- name: a\n- addr|")).toEqual(["address", "address6", "bindAddress"]);
  expect(await offered('{"cluster": {"distri|"}}')).toEqual(["distribution"]);
  const ownFields = await offered("cluster:\n  balancer: {type: keepalived, |}");
  expect(ownFields).toContain("routerId");
  expect(ownFields).not.toContain("nodePort");

  await preview.paste("cluster:\n  ");
  await page.keyboard.type("distri");
  await options.click();
  await options.filter({ hasText: "k3s" }).click();
  await expect(preview.editor).toContainText("distribution: k3s");
});
