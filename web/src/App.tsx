import { signal } from "@preact/signals";
import type { VNode } from "preact";
import { Header } from "./header/Header";
import { Arrival } from "./input/Arrival";
import { DropZone } from "./input/DropZone";
import { InputPane } from "./input/InputPane";
import { RulePage } from "./input/RulePage";
import { SettingDialog } from "./input/SettingDialog";
import { OutputPane } from "./output/OutputPane";
import { Overview } from "./picture/Overview";
import { busy } from "./state/rendering";
import { openRule } from "./state/view";
import { Splitter } from "./ui/Splitter";
import { Toast } from "./ui/Toast";

const inputShare = signal(42);

export function App(): VNode {
  return (
    <>
      <Header />
      <main style={{ "--input-share": `${inputShare.value}%` }} data-busy={busy}>
        <InputPane />
        <Splitter share={inputShare} />
        <div class="result">
          <Overview />
          <OutputPane />
        </div>
      </main>
      {openRule.value !== undefined && <RulePage code={openRule.value} />}
      <SettingDialog />
      <Arrival />
      <DropZone />
      <Toast />
    </>
  );
}
