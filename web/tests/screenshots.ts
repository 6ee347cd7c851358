import { fromRoot, test } from "./preview";
import { LOOKS, tour } from "./tour";

for (const { name, colorScheme, viewport } of LOOKS) {
  test.describe(name, () => {
    test.use({ colorScheme, viewport });
    test("screenshots", ({ preview, page }) =>
      tour(preview, (view) =>
        page.screenshot({ path: fromRoot(`dist/screenshots/${name}-${view}.png`), fullPage: true }),
      ));
  });
}
