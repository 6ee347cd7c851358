import { gunzipSync, gzipSync } from "node:zlib";
import { expect, folderWith, HAPROXY, plugin, type Preview, test } from "./preview";

const KEEPALIVED = HAPROXY.replace("type: haproxy", "type: keepalived, authPass: hunter2")
  .replace("domain: api.test.example}", "address: 192.0.2.10, port: 8443}\n  interface: eth0")
  .replace(/(192\.0\.2\.\d+)}/g, "$1/24}");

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
  const parts = [...new URLSearchParams(new URL(link).hash.slice(1)).values()];
  const carried = parts.map((part) => String(gunzipSync(Buffer.from(part, "base64url")))).join("\n");
  return { link, carried };
}

test("a share link carries the imported document without login secrets, and renders the same", async ({ preview }) => {
  await preview.paste(KUBEKEY);
  await preview.button("Copy haproxy.cfg").click();
  const rendered = await preview.clipboard();
  const { link, carried } = await share(preview);
  expect(carried).toContain("lb.shared.example");
  expect(carried).not.toContain("hunter2");
  await expect(preview.dialog.getByRole("region", { name: "Left out" })).toContainText(
    "Secrets: cluster.yaml:6, cluster.yaml:7",
  );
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
  await expect(preview.problems).toHaveText("Nothing to check yet");
});

test("a password in a URL or a template is in neither the link nor an import, and is named", async ({ preview }) => {
  const inVariable = KEEPALIVED.replace(", port: 8443", "").replace(
    "keepalived, authPass: hunter2",
    'kube-vip, env: {HTTPS_PROXY: "http://ops:hunter2@proxy.example"}',
  );
  const template =
    '{% extends "haproxy.cfg" %}{% block extra %}\nlisten stats\n  stats auth admin:hunter2\n{% endblock %}';
  const inTemplate = `${HAPROXY}templates: ${JSON.stringify({ "haproxy.cfg": template })}\n`;
  for (const [text, field] of [
    [inVariable, "cluster.balancer.env.HTTPS_PROXY (cluster.yaml:5)"],
    [inTemplate, 'templates["haproxy.cfg"] (cluster.yaml:11)'],
  ]) {
    await preview.paste(text);
    const { carried } = await share(preview);
    expect(carried).not.toContain("hunter2");
    expect(await preview.dialog.locator("pre").textContent()).toBe(carried);
    await expect(preview.dialog.getByRole("region", { name: "Left out" })).toContainText(`Secrets: ${field}`);
    expect(plugin("import", folderWith("input", { "cluster.yaml": text }))).toBe(carried);
    await preview.button("Close").click();
  }
});

test("the receiver of a mistyped field gets the same fault", async ({ preview }) => {
  await preview.paste(HAPROXY.replace("endpoint", "endpiont"));
  const faults = await preview.problems.locator(".finding-message").allInnerTexts();
  expect(faults.join()).toContain("endpiont");
  await preview.open((await share(preview)).link);
  await expect(preview.problems.locator(".finding-message")).toHaveText(faults);
  await expect(preview.editor).toContainText("api.test.example");
  await expect(preview.button("Download all")).toBeDisabled();
});

test("without the password the receiver sees the output but cannot take it, and both are told", async ({ preview }) => {
  await preview.paste(KEEPALIVED);
  const config = await preview.copy("keepalived.conf");
  const { link } = await share(preview);
  await expect(preview.dialog.getByRole("region", { name: "Only the receiver sees" })).toContainText("was withheld");

  await preview.open(link);
  await expect(preview.problems).toContainText("cluster.balancer.authPass was withheld");
  expect(await preview.copy("keepalived.conf")).toBe(config.replace("hunter2", "withheld"));
  await preview.button("Download all").click();
  await expect(preview.notice).toContainText("Nothing was downloaded");
});

test("faults that no document has, such as an audit's, travel with the link", async ({ preview }) => {
  const text = "defaults\n  timeout client 20s\nlisten api\n  bind 192.0.2.9:6443\n  server a 192.0.2.1:6443 check\n";
  await preview.drop([
    { name: "haproxy.cfg", text: `${text}listen stats\n  bind :9000\n  stats auth admin:hunter2\n` },
  ]);
  const codes = await preview.problems.getByTitle("Read about this rule").allInnerTexts();
  expect(codes).toContain("short-idle-timeout");
  const { link, carried } = await share(preview);
  expect(carried).not.toContain("hunter2");
  await expect(preview.dialog.getByRole("region", { name: "Faults in the link" })).toContainText("quiet for 20s");

  await preview.open(link);
  for (const code of codes) await expect(preview.problems).toContainText(code);
  await expect(preview.problems).toContainText("in the sender's files: haproxy.cfg:2");
  await expect(preview.box("Control plane")).toContainText("192.0.2.1:6443");
});

test("a link that holds only a document opens", async ({ preview }) => {
  await preview.open(`${preview.url}#doc=${gzipSync(HAPROXY).toString("base64url")}`);
  expect(await preview.text()).toBe(HAPROXY);
  await expect(preview.problems).toHaveText("No problems");
});
