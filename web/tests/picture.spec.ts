import { expect, HAPROXY, largeCluster, test } from "./preview";

const sources = [{ name: "haproxy.yaml", text: HAPROXY }];

test.beforeEach(({ preview }) => preview.paste(HAPROXY));

test("shows clients, the way in and the backends, and marks a host with a fault", async ({ preview }) => {
  const box = (name: string) => preview.picture.getByRole("group", { name, exact: true });
  await expect(box("Clients")).toContainText("worker-1");
  await expect(box("Balancer")).toContainText("Local proxy");
  await expect(box("Control plane").getByRole("button")).toHaveText([/cp-1 .*:6443/, /cp-2 .*:6443/, /cp-3 .*:6443/]);
  await expect(preview.picture.locator(".wire-live")).toHaveCount(4);

  await preview.chooseExample("missing-static-assignment");
  await expect(box("Control plane").getByRole("button", { name: /error missing-static-assignment/ })).toHaveCount(1);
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
  await step.first().getByRole("button").click();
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
  const field = (path: string) => preview.picture.getByRole("textbox", { name: path });
  const text = await preview.editor.innerText();
  await preview.tryBalancer("kube-vip");
  await expect(field("cluster.endpoint.address")).toHaveValue("192.0.2.10");
  await field("cluster.endpoint.address").fill("192.0.2.77");
  await expect(preview.picture.getByRole("group", { name: "Balancer", exact: true })).toContainText("192.0.2.77:6443");
  await expect(preview.artifact).toContainText("name: kube-vip");
  await expect(page.getByText("Stale")).toHaveCount(0);

  await preview.tryBalancer("digitalocean");
  await field("cluster.balancer.name").fill("api");
  await field("cluster.balancer.region").fill("fra1");
  await field("cluster.balancer.dropletTag").fill("api");
  await expect(preview.problems).toContainText("unchecked-account");
  await expect(page.getByText("Stale")).toHaveCount(0);

  await preview.button("Back to my files").click();
  await expect(preview.tab("haproxy.cfg")).toBeVisible();
  expect(await preview.editor.innerText()).toBe(text);

  await preview.chooseExample("kube-vip");
  await preview.tryBalancer("nginx");
  await expect(field("cluster.endpoint.address")).toHaveAttribute("placeholder", "unset");
  await expect(preview.tab("nginx.conf")).toBeVisible();
});

test("the diff shows what changes and restarts against the pinned version", async ({ preview }) => {
  await preview.tab("Diff").click();
  await preview.button("Pin this version").click();
  await expect(preview.output).toContainText("Nothing differs");

  await preview.paste(HAPROXY.replace("192.0.2.13", "192.0.2.14"));
  const change = preview.output.getByRole("article").filter({ hasText: "haproxy.cfg" }).first();
  await expect(change.locator("div.removed")).toContainText(["192.0.2.13"]);
  await expect(change.locator("div.added")).toContainText(["192.0.2.14"]);
  const restarts = preview.output.getByRole("list", { name: "Restarts" });
  await expect(restarts).toContainText("Restarts kubelet on cp-3");
  await preview.paste(HAPROXY.replace("api.test.example", "api.other.example"));
  await expect(restarts).toContainText("Restarts kubelet on cp-1, cp-2 and 3 more");

  await preview.button("Pin this version").click();
  await expect(preview.output).toContainText("Nothing differs");
});

test("shows the nodes' own proxies, both VIPs, the listeners and the metrics port", async ({ preview }) => {
  const box = (name: string) => preview.picture.getByRole("group", { name, exact: true });
  await preview.chooseExample("keepalived-ingress");
  await expect(box("Balancer")).toContainText("[2001:db8::10]:6443");
  await expect(box("Balancer").getByRole("listitem")).toHaveText([
    "http :80 to each worker host :30080",
    "https :443 to each worker host :30443",
    "metrics :8405",
  ]);
  await expect(box("Clients")).toContainText("127.0.0.1:6443");
  await expect(preview.picture.getByText("own proxy")).toHaveCount(2);
});
