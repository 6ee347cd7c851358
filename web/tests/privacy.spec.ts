import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, HAPROXY, Preview, test } from "./preview";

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
