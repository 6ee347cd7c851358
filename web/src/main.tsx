import { effect } from "@preact/signals";
import { render } from "preact";
import { App } from "./App";
import { connectEditor } from "./editor/editor";
import { loadSchema } from "./engine/schema";
import { firstExample } from "./files/examples";
import { forgetLink, linked } from "./files/link";
import { restoreTheme } from "./header/theme";
import { askBeforeLeaving } from "./state/closed";
import { compareAsYouType } from "./state/comparison";
import { attempt } from "./state/notice";
import { openExample, openLink } from "./state/opening";
import { hasLoaded, renderAsYouType } from "./state/rendering";
import { findUnreadAsYouType } from "./state/unread";
import { origin } from "./state/workspace";
import "./styles/base.css";
import "./styles/layout.css";
import "./styles/editor.css";
import "./styles/picture.css";
import "./styles/output.css";
import "./styles/touch.css";

async function followLink(): Promise<void> {
  const carried = await linked();
  if (carried) openLink(carried);
}

restoreTheme();
askBeforeLeaving();
// A link that is damaged shows nothing, so that an example is never taken for the sender's cluster.
if (firstExample && !/^#(doc|faults)=/.test(location.hash)) openExample(firstExample);
addEventListener("hashchange", () => attempt(followLink()));
attempt(
  followLink().finally(() => {
    render(<App />, document.body);
    connectEditor();
    renderAsYouType();
    findUnreadAsYouType();
    compareAsYouType();
    effect(() => {
      if (origin.value !== "link") forgetLink();
    });
    // After the first rendering, which it would delay.
    effect(() => {
      if (hasLoaded.value) attempt(loadSchema());
    });
  }),
);
