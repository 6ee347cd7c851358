import type { Page } from "@playwright/test";
import axe from "axe-core";
import { expect, HAPROXY, test } from "./preview";
import { LOOKS, tour } from "./tour";

async function seriousFindings(page: Page): Promise<string[]> {
  const { violations } = await page.evaluate<axe.AxeResults>(`axe.run({ resultTypes: ["violations"] })`);
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ target, failureSummary }) => `${id} at ${target}: ${failureSummary}`));
}

// Colours go with the theme and layout with the width, so two of the four looks cover both.
for (const { name, colorScheme, viewport } of [LOOKS[0], LOOKS[3]]) {
  test.describe(name, () => {
    test.use({ colorScheme, viewport });
    test("has no serious axe finding and does not scroll sideways", async ({ preview, page }) => {
      await page.evaluate(axe.source);
      await tour(preview, async (view) => {
        expect.soft(await seriousFindings(page), view).toEqual([]);
        expect.soft(await page.evaluate(() => document.documentElement.scrollWidth), view).toBe(viewport.width);
      });
    });
  });
}

test("can be worked from the keyboard alone", async ({ preview, page }) => {
  const tabTo = async (target: ReturnType<Page["locator"]>, key = "Tab"): Promise<void> => {
    for (let presses = 0; presses < 40; presses++) {
      if (await target.evaluate((element) => element === document.activeElement)) return;
      await page.keyboard.press(key);
    }
    throw new Error(`${key} never reaches ${target}`);
  };
  await tabTo(preview.editor);
  await preview.paste(HAPROXY);
  await tabTo(page.getByRole("separator"));
  await page.keyboard.press("ArrowLeft");
  await expect(page.getByRole("separator")).toHaveAttribute("aria-valuenow", "40");
  await tabTo(preview.host("worker-1"));
  await page.keyboard.press("Enter");
  await expect(preview.button("Only worker-1")).toBeVisible();
  await tabTo(preview.tab("Files"));
  await page.keyboard.press("ArrowRight");
  await expect(preview.tab("Plan")).toBeFocused();
  await expect(preview.tab("Plan")).toHaveAttribute("aria-selected", "true");

  await tabTo(preview.editor, "Shift+Tab");
  await page.keyboard.insertText("colour: red\n");
  await expect(preview.problems).toContainText("unknown-field");
  await page.keyboard.press("F8");
  expect(await page.evaluate(() => getSelection()?.toString())).toBe("colour");
  const rule = preview.problems.getByRole("button", { name: "unknown-field" });
  await tabTo(rule);
  await page.keyboard.press("Enter");
  await expect(preview.dialog).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(rule).toBeFocused();
});

test("follows the system's theme until told otherwise, and remembers that", async ({ preview, page }) => {
  const [root, white] = [page.locator("html"), "rgb(255, 255, 255)"];
  await expect(root).toHaveCSS("background-color", white);
  await page.emulateMedia({ colorScheme: "dark" });
  await expect(root).not.toHaveCSS("background-color", white);
  await preview.button("Switch theme").click();
  await preview.open();
  await expect(root).toHaveCSS("background-color", white);
});
