import { expect, HAPROXY, largeCluster, test } from "./preview";

const sources = [{ name: "haproxy.yaml", text: HAPROXY }];

test.beforeEach(({ preview }) => preview.paste(HAPROXY));

test("shows clients, the way in and the backends, and marks a host with a fault", async ({ preview }) => {
  await expect(preview.box("Clients")).toContainText("worker-1");
  await expect(preview.box("Balancer")).toContainText("Local proxy");
  await expect(preview.box("Control plane").getByRole("button")).toHaveText([
    /cp-1 .*:6443/,
    /cp-2 .*:6443/,
    /cp-3 .*:6443/,
  ]);
  await expect(preview.picture.locator(".wire-live")).toHaveCount(4);

  await preview.chooseExample("missing-static-assignment");
  await expect(
    preview.box("Control plane").getByRole("button", { name: /error missing-static-assignment/ }),
  ).toHaveCount(1);
  await expect(preview.picture.locator(".wire-broken")).toHaveCount(1);
});

test("clicking a host narrows the files and the plan to it", async ({ preview }) => {
  const { artifacts, plan } = await preview.ask({ op: "render", sources });
  const reasons = (steps: typeof plan) => steps.map(({ why }) => why.replaceAll("`", ""));
  await preview.tab("Plan").click();
  await expect(preview.output.getByRole("listitem")).toContainText(reasons(plan));

  for (const name of ["cp-2", "worker-2"]) {
    await preview.host(name).click();
    const steps = plan.filter(({ hosts }) => hosts.includes(name));
    expect(steps.length).toBeLessThan(plan.length);
    await expect(preview.output.getByRole("listitem")).toHaveCount(steps.length);
    await expect(preview.output.getByRole("listitem")).toContainText(reasons(steps));
    await expect(preview.tab("Files")).toHaveText(`Files ${artifacts.filter((a) => a.hosts.includes(name)).length}`);
  }

  const step = preview.output.getByRole("listitem").filter({ hasText: /manifests\/.*Show content/s });
  await step.first().getByRole("button", { name: "Show content" }).click();
  await expect(preview.artifact).toContainText("kind: Pod");
  await preview.button("Only worker-2").click();
  await expect(preview.tab("Plan")).toHaveText(`Plan ${plan.length}`);
});

test("stays legible at 5,000 hosts, with the faulty one in view and any other a search away", async ({ preview }) => {
  const document = largeCluster(5000);
  await preview.paste(JSON.stringify(document, null, 1));
  await expect(preview.picture.locator(".host")).toHaveCount(7);
  await preview.button("4,994 more").click();
  await preview.dialog.getByRole("searchbox").fill("worker-4321");
  await preview.dialog.getByRole("button", { name: /worker-4321/ }).click();
  await expect(preview.dialog).toHaveCount(0);
  await expect(preview.host("worker-4321")).toHaveAttribute("aria-pressed", "true");
  await expect(preview.tab("haproxy.cfg")).toBeVisible();

  document.hosts[4002].address = document.hosts[10].address;
  await preview.paste(JSON.stringify(document, null, 1));
  await expect(preview.picture.getByRole("button", { name: /error duplicate-address/ })).toBeInViewport();
  await expect(preview.picture.locator(".host")).toHaveCount(7);
});

test("the switch tries other balancers, shows what it sets, and leaves the file alone", async ({ preview, page }) => {
  const text = await preview.editor.innerText();
  await preview.tryBalancer("kube-vip");
  await expect(preview.field("cluster.endpoint.address")).toHaveAttribute("placeholder", "192.0.2.10, made up");
  await preview.field("cluster.endpoint.address").fill("192.0.2.77");
  await expect(preview.picture.getByRole("group", { name: "Balancer", exact: true })).toContainText("192.0.2.77:6443");
  await expect(preview.artifact).toContainText("name: kube-vip");
  await expect(page.getByText("Stale")).toHaveCount(0);

  await preview.tryBalancer("digitalocean");
  await preview.field("cluster.balancer.name").fill("api");
  await preview.field("cluster.balancer.region").fill("fra1");
  await preview.field("cluster.balancer.dropletTag").fill("api");
  await expect(preview.problems).toContainText("unchecked-account");
  await expect(page.getByText("Stale")).toHaveCount(0);

  await preview.button("End the trial").click();
  await expect(preview.tab("haproxy.cfg")).toBeVisible();
  expect(await preview.editor.innerText()).toBe(text);

  await preview.chooseExample("kube-vip");
  await preview.tryBalancer("nginx");
  await expect(preview.field("cluster.endpoint.address")).toHaveAttribute("placeholder", "unset");
  await expect(preview.tab("nginx.conf")).toBeVisible();
});

test("shows the nodes' own proxies, both VIPs, the listeners and the metrics port", async ({ preview }) => {
  await preview.chooseExample("keepalived-ingress");
  await expect(preview.box("Balancer")).toContainText("[2001:db8::10]:6443");
  await expect(preview.box("Balancer").getByRole("listitem")).toHaveText([
    "http :80 to each worker host :30080",
    "https :443 to each worker host :30443",
    "metrics :8405",
  ]);
  await expect(preview.box("Clients")).toContainText("127.0.0.1:6443");
  await expect(preview.picture.getByText("own proxy")).toHaveCount(2);
});

test("a made-up VIP is no gateway, is not downloaded, and gives way to one that is typed", async ({ preview }) => {
  const network = (last: number) =>
    `networkData: {version: 2, ethernets: {eth0: {addresses: [192.0.2.${last}/26], gateway4: 192.0.2.67}}}`;
  const text = `cluster:\n  balancer: {type: haproxy}\nhosts:\n- {name: a, roles: [control-plane], ${network(66)}}\n`;
  await preview.paste(text);
  await preview.tryBalancer("kube-vip");
  await expect(preview.box("Balancer")).toContainText("192.0.2.68:6443");
  await expect(preview.problems).toContainText("the VIP 192.0.2.68 is made up");
  await preview.button("Download all").click();
  await expect(preview.notice).toContainText("Nothing was downloaded");

  await preview.paste(text.replace("\n", "\n  endpoint: {address: 192.0.2.100}\n"));
  await expect(preview.box("Balancer")).toContainText("192.0.2.100:6443");
  await expect(preview.problems).not.toContainText("made up");
});

test("a running balancer is audited and drawn as its config has it", async ({ preview, page }) => {
  const text = `defaults
  timeout client 20s
listen api
  bind :8443
  server a a.example:6443 check
  server b 192.0.2.2:6443 check weight 0
listen web
  bind :80
  server w 192.0.2.3:30080
`;
  await preview.drop([{ name: "haproxy.cfg", text }], "Replace my files");
  await preview.problems.getByRole("button", { name: /quiet for 20s/ }).click();
  expect(await page.evaluate(() => getSelection()?.toString())).toBe("timeout client 20s");
  await expect(preview.problems).not.toContainText("missing-static-assignment");
  await expect(preview.output).toContainText("would leave it in place");

  await expect(preview.box("Running balancer")).toContainText(/haproxy.*port 8443.*also serves port 80.*faults/s);
  const servers = preview.box("API servers").getByRole("button");
  await expect(servers).toHaveText([/a.*a.example:6443/, /b.*draining.*192.0.2.2:6443/]);
  await servers.last().click();
  expect(await page.evaluate(() => getSelection()?.toString())).toContain("192.0.2.2");

  await preview.paste(text.replace("bind :8443", "bind 127.0.0.1:8443"));
  await expect(preview.box("Clients")).toContainText("own host");
  await expect(preview.output).toContainText(/do not say enough.*missing-static-assignment/s);

  await preview.chooseExample("haproxy-keepalived");
  await expect(preview.box("Running balancer").getByRole("heading")).toHaveText(["keepalived", "haproxy"]);
});

test("long names are shown whole, lists open, and a bootstrap file is marked", async ({ preview }) => {
  const long = "control-plane.rack-17.frankfurt.example.org";
  await preview.paste(HAPROXY.replaceAll("cp-", `${long}-`));
  const name = preview.picture.getByText(`${long}-1`, { exact: true });
  expect(await name.evaluate((element) => element.scrollWidth <= element.clientWidth)).toBe(true);

  await preview.paste(JSON.stringify(largeCluster(9)));
  await preview.output.getByRole("button", { name: "and 4 more" }).click();
  await expect(preview.output).toContainText("worker-5, worker-6");

  await preview.chooseExample("kube-vip");
  const tabs = await preview.output.getByRole("tablist", { name: "Artifacts" }).getByRole("tab").allInnerTexts();
  expect(new Set(tabs).size).toBe(tabs.length);
  await preview.tab("kube-vip.yaml (bootstrap)").click();
  await expect(preview.output).toContainText("only while the cluster is first started");
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 375, height: 780 } });
  test("controls are large, and stay in place when faults come", async ({ preview, page }) => {
    const controls = page.locator("header, .bar").locator("button, select");
    const boxes = () =>
      controls.evaluateAll((all) =>
        all.map((control) => {
          const { x, y, width, height } = control.getBoundingClientRect();
          return { name: control.textContent, x, y: y + scrollY, width, height };
        }),
      );
    const inSwitch = async () => (await boxes()).filter(({ name }) => /^(haproxy|external)$/.test(name));
    const before = await inSwitch();
    expect(before).toHaveLength(2);
    expect((await boxes()).filter(({ width, height }) => Math.min(width, height) < 40)).toEqual([]);
    await preview.paste(`${HAPROXY}]`);
    await expect(preview.picture).toContainText("Stale");
    expect(await inSwitch()).toEqual(before);
  });
});
