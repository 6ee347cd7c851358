import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { preview as serve } from "vite";
import type { Request, Response, Source } from "../binding/protocol";

export function fromRoot(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

/** Runs the kubectl plugin, and gives what it prints. */
export function plugin(...args: string[]): string {
  const env = { ...process.env, FAIRLEAD_CACHE_DIR: "" };
  return execFileSync(fromRoot("dist/kubectl-fairlead"), args, { encoding: "utf8", env, stdio: "pipe" });
}

/** Writes files, by their paths, into a folder of the running test's. */
export function folderWith(name: string, files: Record<string, string | Buffer>): string {
  const folder = base.info().outputPath(name);
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

/** What to answer when the page asks whether new files join the open ones. */
type Choice = "Add to them" | "Replace my files";

export const HAPROXY = `cluster:
  kubernetesVersion: v1.34.1
  endpoint: {domain: api.test.example}
  balancer: {type: haproxy}
hosts:
  - {name: cp-1, roles: [control-plane], address: 192.0.2.11}
  - {name: cp-2, roles: [control-plane], address: 192.0.2.12}
  - {name: cp-3, roles: [control-plane], address: 192.0.2.13}
  - {name: worker-1, roles: [worker], address: 192.0.2.21}
  - {name: worker-2, roles: [worker], address: 192.0.2.22}
`;

/** Three control-plane hosts, and workers up to `size` hosts in all. */
export function largeCluster(size: number) {
  const hosts = Array.from({ length: size }, (_, index) => ({
    name: index < 3 ? `cp-${index + 1}` : `worker-${index - 2}`,
    roles: [index < 3 ? "control-plane" : "worker"],
    address: `10.0.${Math.floor(index / 250)}.${(index % 250) + 1}`,
  }));
  return { cluster: { balancer: { type: "haproxy" } }, hosts };
}

declare global {
  interface Window {
    /** The page's own worker, which `Preview.open` makes reachable. */
    askWorker(request: string): Promise<string>;
  }
}

function exposeWorker(): void {
  window.Worker = class extends Worker {
    constructor(url: string, options?: WorkerOptions) {
      super(url, options);
      window.askWorker = (request) =>
        new Promise((resolve, reject) => {
          const { port1, port2 } = new MessageChannel();
          port1.onmessage = ({ data }) => ("response" in data ? resolve(data.response) : reject(data.failure));
          this.postMessage(request, [port2]);
        });
    }
  };
}

/** The page, in its user's terms. */
export class Preview {
  readonly editor: Locator;
  readonly problems: Locator;
  readonly picture: Locator;
  readonly output: Locator;
  readonly artifact: Locator;
  readonly dialog: Locator;
  readonly notice: Locator;
  readonly fileTabs: Locator;

  constructor(
    readonly page: Page,
    readonly url: string,
  ) {
    this.editor = page.getByRole("textbox", { name: /^Input file/ });
    this.problems = page.getByRole("region", { name: "Problems" });
    this.picture = page.getByRole("region", { name: "Who connects to what" });
    this.output = page.getByRole("region", { name: "Output" });
    this.artifact = page.getByRole("textbox", { name: /^Content of/ });
    this.dialog = page.getByRole("dialog");
    this.notice = page.getByRole("status", { name: "Notice" });
    this.fileTabs = page.getByRole("tablist", { name: "Input files" }).getByRole("tab");
  }

  async open(url = this.url): Promise<void> {
    await this.page.addInitScript(exposeWorker);
    await this.page.goto("about:blank");
    await this.page.goto(url);
    await this.settled();
  }

  async settled(): Promise<void> {
    await expect(this.page.locator("main")).toHaveAttribute("data-busy", "false");
  }

  button(name: string | RegExp): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  tab(name: string): Locator {
    return this.output.getByRole("tab", { name });
  }

  host(name: string): Locator {
    return this.picture.getByRole("button").filter({ has: this.page.getByText(name, { exact: true }) });
  }

  /** Replaces the editor's text through the clipboard. */
  async paste(text: string): Promise<void> {
    await this.editor.focus();
    await this.page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.page.keyboard.press("ControlOrMeta+v");
    await this.settled();
  }

  async drop(sources: Source[], choice?: Choice): Promise<void> {
    const dataTransfer = await this.page.evaluateHandle((files) => {
      const transfer = new DataTransfer();
      for (const { name, text } of files) transfer.items.add(new File([text], name));
      return transfer;
    }, sources);
    await this.editor.dispatchEvent("drop", { dataTransfer });
    await this.opened(sources[0].name, choice);
  }

  async dropFolder(folder: string, choice?: Choice): Promise<void> {
    const browser = await this.page.context().newCDPSession(this.page);
    for (const type of ["dragEnter", "dragOver", "drop"] as const) {
      const data = { items: [], files: [folder], dragOperationsMask: 1 };
      await browser.send("Input.dispatchDragEvent", { type, x: 200, y: 300, data });
    }
    await this.opened(`${basename(folder)}/`, choice);
  }

  async pick(button: "Open files" | "Open folder", paths: string | string[]): Promise<void> {
    const chooser = this.page.waitForEvent("filechooser");
    await this.button(button).click();
    await (await chooser).setFiles(paths);
    await this.opened(basename([paths].flat()[0]));
  }

  private async opened(name: string, choice?: Choice): Promise<void> {
    if (choice) await this.button(choice).click();
    await expect(this.fileTabs.filter({ hasText: name }).first()).toBeAttached();
    await this.settled();
  }

  /** The whole text of an artifact, of which the viewer holds only what is in view. */
  async copy(name: string): Promise<string> {
    await this.tab(name).first().click();
    await this.button(`Copy ${name}`).click();
    return this.clipboard();
  }

  /** The same for the editor. It leaves all selected. */
  async text(): Promise<string> {
    await this.editor.press("ControlOrMeta+a");
    await this.editor.press("ControlOrMeta+c");
    return this.clipboard();
  }

  box(name: string | RegExp): Locator {
    return this.picture.getByRole("group", { name, exact: true });
  }

  field(path: string): Locator {
    return this.picture.getByRole("textbox", { name: path });
  }

  async chooseExample(label: string): Promise<void> {
    await this.page.getByRole("combobox", { name: "Your files, or an example" }).selectOption({ label });
    await this.settled();
  }

  async tryBalancer(type: string): Promise<void> {
    await this.button(type).click();
    await expect(this.button(type)).toHaveAttribute("aria-pressed", "true");
    await this.settled();
  }

  clipboard(): Promise<string> {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  /** What the engine itself says, to compare the page with. */
  async ask(request: Request): Promise<Response> {
    return JSON.parse(await this.page.evaluate((text) => window.askWorker(text), JSON.stringify(request)));
  }
}

/** Serves dist/web/ from a sub-path, and fails any test in which the page throws or asks for anything but its files. */
export const test = base.extend<{ preview: Preview }, { site: string }>({
  site: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const server = await serve({
        root: fromRoot("web"),
        base: "/some/sub/path/",
        preview: { host: "127.0.0.1", port: 0 },
        logLevel: "error",
      });
      await use(server.resolvedUrls!.local[0]);
      await server.close();
    },
    { scope: "worker" },
  ],
  preview: async ({ page, context, site }, use) => {
    const trouble: string[] = [];
    context.on("request", (request) => {
      const url = request.url().replace(/#.*/, "");
      const ownFile = url.startsWith(site) && !url.includes("?") && request.method() === "GET";
      if (!ownFile && !url.startsWith(`blob:${new URL(site).origin}/`)) trouble.push(`requested ${url}`);
    });
    page.on("pageerror", (error) => trouble.push(`threw ${error.stack}`));
    page.on("console", (message) => message.type() === "error" && trouble.push(`logged ${message.text()}`));
    const preview = new Preview(page, site);
    await preview.open();
    await use(preview);
    expect(trouble).toEqual([]);
  },
});

export { expect };
