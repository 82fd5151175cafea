// Times typing and scrolling in Chromium. docs/performance.md has the targets.

import type { Page } from "@playwright/test";
import { expect, type Playground, test } from "../../tests/playground";
import { records, shared, tgsiLines } from "./texts";

const KEYSTROKES = 100;

/** Each is a text, and a line that is typed into it over and over. */
const TYPING: [name: string, lang: string, text: () => string, line: string][] = [
  ["large.tgsi", "tgsi", () => shared("tgsi/large.tgsi"), "MOV TEMP[1], TEMP[0]"],
  ["100,000 lines of TGSI", "tgsi", () => tgsiLines(100_000), "MOV TEMP[1], TEMP[0]"],
  ["large.ptx", "ptx", () => shared("ptx/large.ptx"), "mov.u32 %r1, 7;"],
  ["200 lines of TableGen", "tablegen", () => records(199), "def Extra : R<7>;"],
];

async function load(playground: Playground, lang: string, text: string) {
  await playground.open("", { lang });
  await playground.openFile(text);
  await expect(playground.tokens.getByRole("option").nth(9)).toBeVisible();
  await playground.page.waitForTimeout(1500);
}

/** Records, for each key, the time until the frame that shows its results has been painted. */
async function watch(page: Page) {
  await page.addInitScript(() => {
    const timings = { latencies: [] as number[], longTasks: [] as number[] };
    Object.assign(window, { timings });
    new PerformanceObserver((list) =>
      timings.longTasks.push(...list.getEntries().map((task) => task.duration)),
    ).observe({ type: "longtask" });
    let pressed = 0;
    const press = (event: Event) => {
      pressed = event.timeStamp;
    };
    addEventListener("keydown", press, true);
    const afterPaint = (start: number) =>
      requestAnimationFrame(() => {
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = () => timings.latencies.push(performance.now() - start);
        port2.postMessage(0);
      });
    new MutationObserver((changes) => {
      const inResults = changes.some(({ target }) => target.parentElement?.closest(".results, .problems"));
      if (pressed && inResults) afterPaint(pressed);
      if (inResults) pressed = 0;
    }).observe(document, { subtree: true, childList: true, characterData: true });
  });
}

type Timings = { latencies: number[]; longTasks: number[] };
const takeTimings = (page: Page) =>
  page.evaluate((): Timings => {
    const { latencies, longTasks } = (window as unknown as { timings: Timings }).timings;
    return { latencies: latencies.splice(0), longTasks: longTasks.splice(0) };
  });

for (const [name, lang, text, line] of TYPING) {
  test(`typing and scrolling in ${name}`, async ({ playground, page }) => {
    await watch(page);
    await load(playground, lang, text());
    // Among instructions.
    await playground.editor.hover({ position: { x: 400, y: 300 } });
    await page.mouse.wheel(0, lang === "ptx" ? 2500 : 1500);
    await page.waitForTimeout(500);
    await page.mouse.click(500, 400);
    await page.mouse.move(700, 20);
    await page.keyboard.press("End");
    await takeTimings(page);
    for (let key = 0; key < KEYSTROKES; key++) {
      const at = key % (line.length + 1);
      await page.keyboard.press(at === 0 ? "Enter" : line[at - 1]);
      await page.waitForTimeout(name.startsWith("100") ? 350 : 120);
    }
    for (const x of [300, 1000]) {
      await page.mouse.move(x, 200);
      for (let step = 0; step < 40; step++) await page.mouse.wheel(0, 900);
    }
    const { latencies, longTasks } = await takeTimings(page);
    expect(latencies.length).toBeGreaterThan(KEYSTROKES / 4);
    latencies.sort((a, b) => a - b);
    const at = (share: number) => latencies[Math.floor(latencies.length * share)].toFixed(1);
    console.log(`${name}: ${latencies.length} keys changed the results; median ${at(0.5)} ms, p95 ${at(0.95)} ms;`);
    console.log(`  main-thread tasks over 50 ms: ${longTasks.join(", ") || "none"}`);
  });
}
