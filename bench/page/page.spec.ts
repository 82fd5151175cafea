// Times the page in Chromium. These print figures; docs/performance.md has the targets.

import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import type { Page } from "@playwright/test";
import { expect, type Playground, test } from "../../tests/playground";

const KEYSTROKES = 100;

const shared = (path: string) => readFileSync(`${process.env.OPSCOPE_SHARED ?? "../shared"}/${path}`, "utf8");
const largeTgsi = () => shared("bench/tgsi/large.tgsi");

function manyLines(lines: number) {
  const [head, ...instructions] = largeTgsi().split(/^(?= *\d+: )/m);
  const plain = instructions.filter((line) => /: (MAD|MUL|ADD|MOV|DP3) /.test(line));
  return `${head}${Array.from({ length: lines }, (_, index) => plain[index % plain.length]).join("")}END\n`;
}

const records = (count: number) =>
  `class R<int n> { int N = !mul(n, 3); bits<8> Inst = n; string S = "r" # n; }\n${Array.from({ length: count }, (_, n) => `def R${n} : R<${n}>;\n`).join("")}`;

/** Each is a text, and a line that is typed into it over and over. */
const TYPING: [name: string, lang: string, text: () => string, line: string][] = [
  ["large.tgsi", "tgsi", largeTgsi, "MOV TEMP[1], TEMP[0]"],
  ["100,000 lines of TGSI", "tgsi", () => manyLines(100_000), "MOV TEMP[1], TEMP[0]"],
  ["large.ptx", "ptx", () => shared("bench/ptx/large.ptx"), "mov.u32 %r1, 7;"],
  ["200 lines of TableGen", "tablegen", () => records(199), "def Extra : R<7>;"],
];

async function load(playground: Playground, lang: string, text: string) {
  await playground.open("", { lang });
  await playground.page.getByTestId("open-file").setInputFiles({ name: "x", mimeType: "", buffer: Buffer.from(text) });
  await expect(playground.tokens.getByRole("option").nth(9)).toBeVisible();
  await playground.page.waitForTimeout(1500);
}

/** Records, for each key, the time until the frame after the worker's answer to it has been painted. */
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
    await playground.editor.hover({ position: { x: 400, y: 300 } });
    await page.mouse.wheel(0, 1500);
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

test.describe(() => {
  test.use({ serviceWorkers: "block" });

  test("first load", async ({ playground, context, baseURL }) => {
    const paths = new Set<string>();
    context.on("request", (request) => paths.add(request.url().slice(baseURL?.length).split("?")[0] || "index.html"));
    const start = Date.now();
    await playground.open();
    await expect(playground.fields).not.toBeEmpty();
    const elapsed = Date.now() - start;
    const sizes = [...paths].map(
      (path) => [path, gzipSync(readFileSync(`dist/${path}`), { level: 9 }).length] as const,
    );
    console.log(sizes.map(([path, size]) => `  ${path}: ${size}`).join("\n"));
    console.log(`first load: ${sizes.reduce((sum, [, size]) => sum + size, 0)} bytes gzipped, ${elapsed} ms`);
  });
});
