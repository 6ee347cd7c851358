const KEY = "fairlead-theme";
const root = document.documentElement;

// A browser that blocks storage throws on any use of it. The theme then lasts until the page closes.
function withStorage(use: (storage: Storage) => void): void {
  try {
    use(localStorage);
  } catch {
    return;
  }
}

export function restoreTheme(): void {
  withStorage((storage) => (root.dataset.theme = storage.getItem(KEY) ?? ""));
}

/** Going back to the system's theme follows the system again. */
export function toggleTheme(): void {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  const theme = next === system ? "" : next;
  root.dataset.theme = theme;
  withStorage((storage) => storage.setItem(KEY, theme));
}
