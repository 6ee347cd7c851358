import moduleUrl from "@bindgen/fairlead_bg.wasm?url";
import type { Request, Response } from "../../binding/protocol";
import type { Reply } from "./worker";
import EngineWorker from "./worker?worker&inline";

let module: WebAssembly.Module | undefined;
let worker: Worker | undefined;
let queue: Promise<unknown> = Promise.resolve();

// Not compileStreaming, which fails on servers that do not know the type of a .wasm file.
async function compile(): Promise<WebAssembly.Module> {
  const reply = await fetch(moduleUrl);
  if (!reply.ok) throw new Error(`${moduleUrl} gave HTTP status ${reply.status}`);
  return WebAssembly.compile(await reply.arrayBuffer());
}

async function start(): Promise<Worker> {
  module ??= await compile();
  const started = new EngineWorker();
  started.postMessage(module);
  return started;
}

async function send(request: Request): Promise<Response> {
  const running = (worker ??= await start());
  const { port1, port2 } = new MessageChannel();
  const reply = await new Promise<Reply>((resolve) => {
    port1.onmessage = ({ data }: MessageEvent<Reply>) => resolve(data);
    running.onerror = (event) => resolve({ failure: event.message || "the worker did not start" });
    running.postMessage(JSON.stringify(request), [port2]);
  });
  port1.close();
  if ("response" in reply) return JSON.parse(reply.response) as Response;
  // A trap leaves the module's memory in an unknown state, so the next call gets a new one.
  running.terminate();
  worker = undefined;
  throw new Error(reply.failure);
}

/** Calls the engine in its worker. Rejects only if the engine cannot be loaded or crashes. */
export function call(request: Request): Promise<Response> {
  const response = queue.then(() => send(request));
  queue = response.catch(() => undefined);
  return response;
}
