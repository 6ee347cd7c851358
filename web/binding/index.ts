import init, { call } from "#bindgen";
import type { Request, Response } from "./protocol.js";

export type * from "./protocol.js";

/** The engine. Bad input comes back as diagnostics, not as an exception. */
export interface Engine {
  call(request: Request): Response;
  /** JSON text in and out: the same bytes as in every other host. */
  callJson(request: string): string;
}

/** The engine's WebAssembly module, or where to fetch it. */
export type ModuleSource = string | URL | BufferSource | WebAssembly.Module;

/** Starts the engine, by default from the package's own module. Later calls give the same instance. */
export async function load(module?: ModuleSource): Promise<Engine> {
  await init(module === undefined ? undefined : { module_or_path: module });
  return {
    call: (request) => JSON.parse(call(JSON.stringify(request))) as Response,
    callJson: call,
  };
}
