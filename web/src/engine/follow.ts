import { effect } from "@preact/signals";

const TYPING_PAUSE_MS = 120;

/**
 * Calls the engine whenever the signals that `request` reads change. Changes that come in a burst, or while the engine
 * is busy, make one call, and an answer that has been overtaken is dropped.
 */
export function follow<Question, Answer>(
  request: () => Question | undefined,
  ask: (request: Question) => Promise<Answer>,
  onResponse: (response: Answer) => void,
  onFailure: (error: unknown) => void,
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
          if (!overtaken) onResponse(response);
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
