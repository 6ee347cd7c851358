import { expect, type Preview, test } from "./preview";

function options({ page }: Preview) {
  return page.locator(".cm-tooltip-autocomplete").getByRole("option");
}

/** Pastes a text, and puts the cursor at its `|`. */
async function write(preview: Preview, marked: string): Promise<void> {
  const [before, after] = marked.split("|");
  await preview.paste(before + after);
  for (let moves = after.length; moves > 0; moves--) await preview.page.keyboard.press("ArrowLeft");
}

async function offered(preview: Preview, marked: string): Promise<string[]> {
  await write(preview, marked);
  await preview.page.keyboard.press("Control+Space");
  await expect(options(preview).first(), marked).toBeVisible();
  return options(preview).allInnerTexts();
}

function choose(preview: Preview, name: string): Promise<void> {
  return options(preview).getByText(name, { exact: true }).click();
}

test("offers the fields and values that the schema has for the cursor's place", async ({ preview }) => {
  const endpoint = ["address", "address6", "domain", "floating"];
  expect(await offered(preview, "cluster:\n  name: a\n  endpoint:\n    port: 1\n    |")).toEqual(endpoint);
  expect(await offered(preview, "cluster:\n  balancer: {type: k|}")).toEqual(["keepalived", "kube-vip"]);
  expect(await offered(preview, "hosts:\n- name: a\n  roles: [etcd, wor|]")).toEqual(["worker"]);
  expect(await offered(preview, "hosts:\n- name: a\n- addr|")).toEqual(["address", "address6", "bindAddress"]);
  expect(await offered(preview, '{"cluster": {"distri|"}}')).toEqual(["distribution"]);
  expect(await offered(preview, "kind: ControlPlaneBalancer\nspec:\n  clu|")).toEqual(["cluster"]);
  const ownFields = await offered(preview, "cluster:\n  balancer: {type: keepalived, |}");
  expect(ownFields).toContain("routerId");
  expect(ownFields).not.toContain("nodePort");
});

test("writes what the place needs around a choice, and replaces the whole word", async ({ preview }) => {
  for (const [marked, name, result] of [
    ["hosts:|", "name", "hosts:\n  - name: "],
    ["hosts:\n  |", "name", "hosts:\n  - name: "],
    ["hosts:\n- roles:|", "worker", "hosts:\n- roles: [worker]"],
    ["hosts:\n- roles: |", "worker", "hosts:\n- roles: [worker]"],
    ["hosts:\n- roles:\n    |", "worker", "hosts:\n- roles:\n    - worker"],
    ["hosts:\n- roles:\n  - |", "worker", "hosts:\n- roles:\n  - worker"],
    ["hosts:\n- {name: a, rol|}", "roles", "hosts:\n- {name: a, roles: []}"],
    ["cluster:\n  endp|", "endpoint", "cluster:\n  endpoint:\n    "],
    ["cluster:\n  balancer: {type: |haproxy}", "nginx", "cluster:\n  balancer: {type: nginx}"],
    ["cluster:\n  di|strbution: k3s", "distribution", "cluster:\n  distribution: k3s"],
  ]) {
    await offered(preview, marked);
    await choose(preview, name);
    expect(await preview.text(), marked).toBe(result);
  }
});

test("leads from a key to its value, and Enter after a key goes one level in", async ({ preview, page }) => {
  await write(preview, "cluster:|");
  await page.keyboard.press("Enter");
  await page.keyboard.type("distri");
  await choose(preview, "distribution");
  await choose(preview, "k3s");
  expect(await preview.text()).toBe("cluster:\n  distribution: k3s");

  await write(preview, "hosts:\n  - labels:|");
  await page.keyboard.press("Enter");
  await page.keyboard.insertText("rack: a");
  expect(await preview.text()).toBe("hosts:\n  - labels:\n      rack: a");
});

test("offers nothing in another tool's file", async ({ preview, page }) => {
  for (const marked of ["kube_vip_enabled: true\nclu|", "all:\n  hosts:\n    na|", "[kube_node]\nclu|"]) {
    await write(preview, marked);
    await page.keyboard.press("Control+Space");
    // A list that opens is still open, or still on its way, when the edit after it has been rendered.
    await page.keyboard.type("s");
    await preview.settled();
    expect(await options(preview).count(), marked).toBe(0);
  }
  await write(preview, "hosts: []\nclu|");
  await page.keyboard.press("Control+Space");
  await expect(options(preview)).toHaveText(["cluster"]);
});
