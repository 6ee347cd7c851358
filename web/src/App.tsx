import { computed, signal } from "@preact/signals";
import type { VNode } from "preact";
import { Header } from "./header/Header";
import { Arrival } from "./input/Arrival";
import { DropZone } from "./input/DropZone";
import { InputPane } from "./input/InputPane";
import { RulePage } from "./input/RulePage";
import { SettingDialog } from "./input/SettingDialog";
import { OutputPane } from "./output/OutputPane";
import { Overview } from "./picture/Overview";
import { isComparing } from "./state/comparison";
import { busy } from "./state/rendering";
import { openRule } from "./state/view";
import { Splitter } from "./ui/Splitter";
import { Toast } from "./ui/Toast";

const inputShare = signal(42);
const isWorking = computed(() => busy.value || isComparing.value);

export function App(): VNode {
  return (
    <>
      <Header />
      <main style={{ "--input-share": `${inputShare.value}%` }} data-busy={isWorking}>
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
