import { type Engine, load } from "../../binding/index";

/** The first message is the compiled module. Each later one is a request, answered on the port that comes with it. */
type Message = WebAssembly.Module | string;
export type Reply = { response: string } | { failure: string };

let engine: Promise<Engine>;

async function answer(request: string): Promise<Reply> {
  try {
    return { response: (await engine).callJson(request) };
  } catch (error) {
    return { failure: String(error) };
  }
}

onmessage = async ({ data, ports }: MessageEvent<Message>) => {
  if (typeof data === "string") ports[0]?.postMessage(await answer(data));
  else engine = load(data);
};
