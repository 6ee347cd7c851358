import { readFile } from "node:fs/promises";
import { type Engine, load as loadFrom, type ModuleSource } from "./index.js";

/** Node.js cannot fetch a file: URL, so the module is read instead. */
export async function load(
  module: ModuleSource = new URL("bindgen/fairlead_bg.wasm", import.meta.url),
): Promise<Engine> {
  return loadFrom(module instanceof URL && module.protocol === "file:" ? await readFile(module) : module);
}
