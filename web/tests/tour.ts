import { expect, fromRoot, HAPROXY, largeCluster, type Preview } from "./preview";

const [WIDE, NARROW] = [
  { width: 1440, height: 900 },
  { width: 375, height: 780 },
];

export const LOOKS = [
  { name: "wide-light", viewport: WIDE, colorScheme: "light" },
  { name: "wide-dark", viewport: WIDE, colorScheme: "dark" },
  { name: "narrow-light", viewport: NARROW, colorScheme: "light" },
  { name: "narrow-dark", viewport: NARROW, colorScheme: "dark" },
] as const;

/** Walks through every view of the page, and stops at each. */
export async function tour(preview: Preview, stop: (view: string) => Promise<unknown>): Promise<void> {
  const inDialog = async (view: string): Promise<void> => {
    await expect(preview.dialog).toBeVisible();
    await stop(view);
    await preview.button("Close").click();
  };
  await stop("start");

  await preview.paste(HAPROXY);
  await preview.tab("Diff").click();
  await preview.button("Pin this version").click();
  await preview.paste(HAPROXY.replace("192.0.2.13", "192.0.2.14"));
  await expect(preview.output.getByRole("article").first()).toBeVisible();
  await stop("diff");
  await preview.button("Unpin").click();

  await preview.chooseExample("keepalived");
  await preview.button("Pin this version").click();
  await preview.editor.getByText("routerId", { exact: true }).click();
  await preview.editor.press("End");
  await preview.editor.press("Backspace");
  await preview.settled();
  const runs = preview.output.getByRole("region", { name: "Runs" }).getByRole("listitem");
  await runs
    .filter({ hasText: "interrupts" })
    .getByRole("button", { name: /^Show the picture/ })
    .first()
    .click();
  await stop("runs");
  await preview.chooseExample("Your files");

  await preview.tryBalancer("kube-vip");
  await preview.host("cp-2").click();
  await preview.tab("Plan").click();
  await stop("plan");
  await preview.button("Share").click();
  await inDialog("share");
  await preview.button("Only cp-2").click();

  await preview.tab("Files").click();
  await preview.chooseExample("missing-static-assignment");
  await stop("broken");
  await preview.button("missing-static-assignment").click();
  await inDialog("rule");

  await preview.chooseExample("haproxy-keepalived");
  await stop("audit");

  await preview.dropFolder(fromRoot("examples/imports/kubespray-folder"));
  await stop("folder");
  await preview.button("1 closed").click();
  await inDialog("closed");

  await preview.drop([{ name: "large.json", text: JSON.stringify(largeCluster(5000), null, 2) }], "Replace my files");
  await preview.button("Dismiss").click();
  await stop("large");
  await preview.box("Clients").getByRole("button", { name: /more$/ }).click();
  await inDialog("hosts");
}
