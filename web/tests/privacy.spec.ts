import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { gunzipSync } from "node:zlib";
import { expect, HAPROXY, Preview, test } from "./preview";

const KUBEKEY = `apiVersion: kubekey.kubesphere.io/v1alpha2
kind: Cluster
metadata: {name: shared}
spec:
  hosts:
    - {name: one, address: 192.0.2.1, internalAddress: 192.0.2.1, user: root, password: login-hunter2}
    - {name: two, address: 192.0.2.2, internalAddress: 192.0.2.2, user: root, password: login-hunter2}
  roleGroups: {control-plane: [one], etcd: [one], worker: [two]}
  controlPlaneEndpoint: {internalLoadbalancer: haproxy, domain: lb.shared.example, port: 6443}
`;

async function share(preview: Preview): Promise<{ link: string; carried: string }> {
  await preview.button("Share").click();
  await preview.button("Copy link").click();
  const link = await preview.clipboard();
  expect(link.split("#")[0]).toBe(preview.url);
  const carried = String(gunzipSync(Buffer.from(new URL(link).hash.replace("#doc=", ""), "base64url")));
  return { link, carried };
}

test("a share link carries the imported document without login secrets, and renders the same", async ({ preview }) => {
  await preview.paste(KUBEKEY);
  await preview.button("Copy haproxy.cfg").click();
  const rendered = await preview.clipboard();
  const { link, carried } = await share(preview);
  expect(carried).toContain("lb.shared.example");
  expect(carried).not.toContain("hunter2");
  expect(await preview.page.evaluate(() => localStorage.length + sessionStorage.length)).toBe(0);

  await preview.open(link);
  await expect(preview.fileTabs).toHaveText(["shared.yaml"]);
  await preview.button("Copy haproxy.cfg").click();
  expect(await preview.clipboard()).toBe(rendered);
});

test("a share link has no secret that rendering needs, and unreadable input is not shared", async ({ preview }) => {
  await preview.paste(HAPROXY.replace("type: haproxy", "type: keepalived, authPass: hunter2"));
  const { carried } = await share(preview);
  expect(carried).toContain("authPass");
  expect(carried).not.toContain("hunter2");
  await preview.button("Close").click();

  await preview.paste(`${KUBEKEY}  broken: [`);
  await preview.button("Share").click();
  await expect(preview.notice).toContainText("nothing to share");
});

test("a link that was cut short says so", async ({ preview }) => {
  const { link } = await share(preview);
  await preview.open(link.slice(0, -20));
  await expect(preview.notice).toContainText("damaged");
});

test("markup in the input stays text", async ({ preview, page }) => {
  const markup = "<img id=pasted src=x>";
  const rule = { code: "shout", for: "host", assert: "false", message: markup };
  await preview.drop([{ name: `${markup}.yaml`, text: `${HAPROXY}policy: ${JSON.stringify({ rules: [rule] })}\n` }]);
  await expect(preview.problems.locator(".finding-message").first()).toContainText(markup);
  await preview.editor.locator(".cm-lintRange").first().hover();
  await expect(page.locator(".cm-tooltip-lint")).toContainText(markup);
  await preview.button("Share").click();
  await expect(preview.dialog).toContainText(markup);
  await expect(page.locator("#pasted")).toHaveCount(0);
});

test("the policy keeps the page and its worker from any other origin", async ({ page, site }) => {
  const received: string[] = [];
  const other = createServer((request, response) => {
    received.push(request.url!);
    response.end();
  });
  await new Promise<void>((resolve) => other.listen(0, "127.0.0.1", resolve));
  const origin = `http://127.0.0.1:${(other.address() as AddressInfo).port}`;
  const reaches = (url: string) =>
    fetch(url, { mode: "no-cors" }).then(
      () => true,
      () => false,
    );
  try {
    expect(await reaches(`${origin}/control`)).toBe(true);
    await new Preview(page, site).open();
    expect(await page.evaluate(reaches, `${origin}/page`)).toBe(false);
    expect(await page.workers()[0].evaluate(reaches, `${origin}/worker`)).toBe(false);
    await expect(page.addScriptTag({ url: `${origin}/script.js` })).rejects.toThrow();
    await expect(page.addStyleTag({ url: `${origin}/style.css` })).rejects.toThrow();
    expect(received).toEqual(["/control"]);
  } finally {
    other.closeAllConnections();
    other.close();
  }
});

test("works on with the network off", async ({ preview, context }) => {
  await context.setOffline(true);
  await preview.chooseExample("kube-vip");
  await expect(preview.artifact).toContainText("name: kube-vip");
});
