import { expect, HAPROXY, type Preview, test } from "./preview";

const KUBE_VIP = HAPROXY.replace("type: haproxy", "type: kube-vip")
  .replace("domain: api.test.example}", "address: 192.0.2.10}\n  interface: eth0")
  .replace(/(192\.0\.2\.\d\d)}$/gm, (whole, address) => (address === "192.0.2.10" ? whole : `${address}/24}`));

async function pin(preview: Preview, text: string): Promise<void> {
  await preview.paste(text);
  await preview.tab("Diff").click();
  await preview.button("Pin this version").click();
  await expect(preview.output).toContainText("Nothing differs");
}

function diff(preview: Preview, before: string, after: string) {
  const [old, next] = [before, after].map((text) => ({ sources: [{ name: "cluster.yaml", text }] }));
  return preview.ask({ op: "diff", stages: true, old, new: next });
}

test("the diff shows what changes and restarts against the pinned version", async ({ preview }) => {
  await pin(preview, HAPROXY);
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

test("the diff has the change's own warnings, and is never of an earlier text", async ({ preview }) => {
  const problems = preview.output.getByRole("list", { name: "Problems of the change" });
  await pin(preview, KUBE_VIP);
  await preview.paste(KUBE_VIP.replace("192.0.2.10", "192.0.2.9"));
  await expect(problems).toContainText("endpoint-changed");

  await preview.paste(KUBE_VIP);
  await expect(preview.output).toContainText("Nothing differs");
  await preview.paste(KUBE_VIP.replace("192.0.2.10", "192.0.2.999"));
  await expect(problems).toContainText("invalid-value");
  await expect(preview.output).not.toContainText("Nothing differs");
});

test("stepping through the runs shows what each client dials", async ({ preview }) => {
  await pin(preview, HAPROXY);
  await preview.paste(KUBE_VIP);
  const { runs } = await diff(preview, HAPROXY, KUBE_VIP);
  await expect(preview.output.getByRole("region", { name: "Runs" }).getByRole("listitem")).toHaveCount(runs!.length);
  await preview.button("Step through on the picture").click();
  const [proxy, vip] = [preview.box(/^A proxy on their own host/), preview.box("Virtual IP, at 192.0.2.10:6443")];
  await expect(proxy).toContainText(/kubelet.* on worker-1, worker-2.*api.test.example:6443/s);
  await expect(vip).toHaveCount(0);

  const moved: string[] = [];
  for (let done = 1; done <= runs!.length; done++) {
    await preview.button("Next run").click();
    await expect(preview.picture).toContainText(`After run ${done} of ${runs!.length}`);
    moved.push(...(await vip.getByRole("listitem").filter({ hasText: "moved here" }).allInnerTexts()));
  }
  expect(moved.filter((row) => /kubelet.* on worker-1, worker-2/s.test(row))).toHaveLength(1);
  await expect(vip).toContainText("held by one of cp-1, cp-2, cp-3");
  await expect(proxy).toHaveCount(0);
  await expect(preview.button("Next run")).toBeDisabled();
  await preview.button("Done").click();
  await expect(preview.box("Balancer")).toContainText("Virtual IP");
});

test("an interruption is shown at its run, on the clients that it cuts off", async ({ preview }) => {
  const changed = KUBE_VIP.replace("type: kube-vip", "type: kube-vip, env: {vip_loglevel: 5}");
  await pin(preview, KUBE_VIP);
  await preview.paste(changed);
  const { stages } = await diff(preview, KUBE_VIP, changed);
  const at = stages!.findIndex(({ interruptions }) => interruptions.length > 0);
  expect(at).toBeGreaterThan(0);
  const runs = preview.output.getByRole("region", { name: "Runs" }).getByRole("listitem");
  await expect(runs.nth(at - 1)).toContainText("interrupts");

  await preview.button(`Show the picture after run ${at}`).click();
  await expect(preview.box("This run")).toContainText(stages![at].interruptions[0].why);
  const cutOff = preview
    .box(/^Virtual IP/)
    .getByRole("listitem")
    .filter({ hasText: "interrupted" });
  await expect(cutOff.filter({ hasText: "kubelet" })).toContainText("worker-1");
  await expect(preview.picture.locator(".wire-broken").first()).toBeAttached();
  await preview.button("Previous run").click();
  await expect(cutOff).toHaveCount(0);
});
