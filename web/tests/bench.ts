import { expect, largeCluster, test } from "./preview";

const RUNS = 21;

test("a render in Chromium, to the page's worker and back", async ({ preview }) => {
  for (const size of [6, 100, 5000, 50_000]) {
    const request = { op: "render", ...largeCluster(size) } as const;
    expect((await preview.ask(request)).ok).toBe(true);
    const times = await preview.page.evaluate(
      async ([text, runs]) => {
        const taken = [];
        for (let run = 0; run < runs; run++) {
          const start = performance.now();
          await window.askWorker(text);
          taken.push(performance.now() - start);
        }
        return taken.sort((a, b) => a - b).map((time) => time.toFixed(1));
      },
      [JSON.stringify(request), RUNS] as const,
    );
    console.log(`${size} hosts: median ${times[RUNS >> 1]} ms, from ${times[0]} to ${times.at(-1)}, of ${RUNS} runs`);
  }
});
