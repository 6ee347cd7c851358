import type { VNode } from "preact";
import { schemasOf, values } from "../engine/schema";
import { setField } from "../state/trial";
import { newSetting } from "../state/view";
import { Dialog } from "../ui/Dialog";

function close(): void {
  newSetting.value = undefined;
}

/** What `--set` is to the command line. */
export function SettingDialog(): VNode | null {
  const setting = newSetting.value;
  if (!setting) return null;
  const { path, value } = setting;
  const submit = (event: Event): void => {
    event.preventDefault();
    setField(path.trim(), value);
    close();
  };
  return (
    <Dialog title="Set a field over your files" onClose={close}>
      <form class="setting" onSubmit={submit}>
        <label>
          Field
          <input
            required
            spellcheck={false}
            value={path}
            onInput={(event) => (newSetting.value = { path: event.currentTarget.value, value })}
          />
        </label>
        <label>
          Value
          <input
            autofocus
            spellcheck={false}
            list="setting-values"
            value={value}
            onInput={(event) => (newSetting.value = { path, value: event.currentTarget.value })}
          />
        </label>
        <datalist id="setting-values">
          {values(schemasOf(path)).map(({ name }) => (
            <option value={name} />
          ))}
        </datalist>
        <p class="muted">Your files stay as they are. An empty value takes the field away.</p>
        <button class="primary">Set</button>
      </form>
    </Dialog>
  );
}
