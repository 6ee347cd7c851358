import { effect } from "@preact/signals";
import type { Request, Response } from "../../binding/protocol";
import { call } from "./client";

const TYPING_PAUSE_MS = 120;

/**
 * Calls the engine whenever the signals that `request` reads change. Changes that come in a burst, or while the engine
 * is busy, make one call, and an answer that has been overtaken is dropped.
 */
export function follow<R extends Request>(
  request: () => R | undefined,
  onResponse: (response: Response, request: R) => void,
  onFailure: (error: unknown) => void,
  ask: (request: R) => Promise<Response> = call,
): void {
  let inFlight: Promise<void> | undefined;
  effect(() => {
    const wanted = request();
    if (!wanted) return;
    let overtaken = false;
    const run = async (): Promise<void> => {
      if (overtaken) return;
      await ask(wanted).then(
        (response) => {
          if (!overtaken) onResponse(response, wanted);
        },
        (error: unknown) => {
          if (!overtaken) onFailure(error);
        },
      );
    };
    const timer = setTimeout(() => (inFlight = inFlight?.then(run, run) ?? run()), inFlight ? TYPING_PAUSE_MS : 0);
    return () => {
      overtaken = true;
      clearTimeout(timer);
    };
  });
}
