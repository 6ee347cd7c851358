import { effect } from "@preact/signals";
import { render } from "preact";
import { App } from "./App";
import { connectEditor } from "./editor/editor";
import { loadSchema } from "./engine/schema";
import { firstExample } from "./files/examples";
import { linkedDocument } from "./files/link";
import { restoreTheme } from "./header/theme";
import { compareAsYouType } from "./state/comparison";
import { attempt } from "./state/notice";
import { latest, renderAsYouType } from "./state/rendering";
import { replaceFiles } from "./state/workspace";
import "./styles/base.css";
import "./styles/layout.css";
import "./styles/editor.css";
import "./styles/picture.css";
import "./styles/output.css";

async function openLink(): Promise<void> {
  const text = await linkedDocument();
  if (text !== undefined) replaceFiles([{ name: "shared.yaml", text }]);
}

restoreTheme();
replaceFiles(firstExample?.sources ?? [], firstExample);
addEventListener("hashchange", () => attempt(openLink()));
// A link is opened before the first rendering, so that the example's output is never taken for the link's.
attempt(
  openLink().finally(() => {
    render(<App />, document.body);
    connectEditor();
    renderAsYouType();
    compareAsYouType();
    // After the first rendering, which it would delay, and which shows that the engine has loaded.
    effect(() => {
      if (latest.value) attempt(loadSchema());
    });
  }),
);
