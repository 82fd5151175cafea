// Times each feature of the page, and prints the rows of a table in docs/performance.md.

import { writeFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { SHADER } from "../../tests/playground";
import { example, expect, test } from "../../tests/run-view";
import { log, names, ptxLines, records, shared, tgsiLines } from "./texts";

test.use({ permissions: ["clipboard-read", "clipboard-write"] });

type Stopwatch = { started: number; painted: number };
const stopwatch = (page: Page) => page.evaluate(() => (window as unknown as { stopwatch: Stopwatch }).stopwatch);

test.beforeEach(({ page }) =>
  page.addInitScript(() => {
    const stopwatch: Stopwatch = { started: 0, painted: 0 };
    Object.assign(window, { stopwatch });
    for (const kind of ["keydown", "click", "change", "mousemove"]) {
      addEventListener(
        kind,
        ({ isTrusted, timeStamp }) =>
          (isTrusted || kind === "change") && Object.assign(stopwatch, { started: timeStamp }),
        true,
      );
    }
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => Object.assign(stopwatch, { painted: performance.now() });
    const afterPaint = () => requestAnimationFrame(() => port2.postMessage(0));
    new MutationObserver(afterPaint).observe(document, { subtree: true, childList: true, characterData: true });
  }),
);

/** Milliseconds from the last input event of `act` until the page has been painted for the last time. */
async function time(page: Page, act: () => Promise<unknown>, check: () => Promise<unknown>) {
  await act();
  // Playwright's polling would compete with a quick answer.
  await page.waitForTimeout(150);
  await check();
  await page.waitForTimeout(150);
  const { started, painted } = await stopwatch(page);
  expect(painted).toBeGreaterThan(started);
  return Math.round(painted - started);
}

const printRow = (...cells: unknown[]) => console.log(`| ${cells.join(" | ")} |`);

/** `word` has help, and `typo` turns it into an error. */
const LANGUAGES = [
  { lang: "tgsi", text: tgsiLines, word: "DCL", typo: /: M/g },
  { lang: "ptx", text: ptxLines, word: ".version", typo: /\.[suf](?=32|64)/g },
  { lang: "tablegen", text: records, word: "!mul", typo: /: R/g },
  { lang: "vfabi", text: names, word: "N8", typo: /N8/g },
];

for (const { lang, text, word, typo } of LANGUAGES) {
  for (const lines of [100, 10_000, 100_000]) {
    test(`${lines} lines of ${lang}`, async ({ playground, page }) => {
      const { editor, tokens, problems, facts, notice } = playground;
      const good = text(lines);
      await playground.open("", { lang });
      const before = await facts.innerText();
      const open = await time(
        page,
        () => playground.openFile(good),
        () => expect(facts).not.toHaveText(before),
      );
      const explain = await time(
        page,
        () => tokens.press("PageDown"),
        () => expect(playground.fields).not.toBeEmpty(),
      );
      await editor.press("ControlOrMeta+Home");
      await page.waitForTimeout(300);
      const place = editor.getByText(word).first();
      const hover = await time(
        page,
        () => place.hover(),
        () => expect(page.locator(".help")).toBeVisible(),
      );
      await place.click();
      await page.mouse.move(700, 20);
      await page.waitForTimeout(200);
      const complete =
        lang === "vfabi"
          ? "–"
          : await time(
              page,
              () => page.keyboard.press("Control+Space"),
              () => expect(page.locator(".cm-tooltip-autocomplete")).toBeVisible(),
            );
      await page.keyboard.press("Escape");
      const share = await time(
        page,
        () => page.getByTestId("share").click(),
        () => expect(notice).toContainText(/Copied|cannot be shared/),
      );
      const errors = await time(
        page,
        () => playground.openFile(good.replace(typo, "$&Q")),
        () => expect(problems).toContainText("error"),
      );
      printRow(lang, lines.toLocaleString("en"), open, errors, explain, hover, complete, share);
    });
  }
}

for (const [lang, found, facts] of [
  ["tgsi", SHADER, /11 tokens/],
  ["vfabi", names(1), /1,?000 names/],
] as const) {
  test(`a 50 MB log with ${lang} in it`, async ({ playground, page }, info) => {
    writeFileSync(info.outputPath("log"), log(found));
    await playground.open("", { lang });
    const open = () => page.getByTestId("open-file").setInputFiles(info.outputPath("log"));
    printRow(info.title, await time(page, open, () => expect(playground.facts).toContainText(facts)));
  });
}

const RUNS: [name: string, text: () => string, settings: Record<string, string>][] = [
  ["`plasma.tgsi`, 256 x 256", () => example("tgsi/plasma.tgsi"), { size: "256" }],
  ["`plasma.tgsi`, 1,024 x 1,024", () => example("tgsi/plasma.tgsi"), { size: "1024" }],
  ["`cube.tgsi`, 256 x 256", () => example("tgsi/cube.tgsi"), { size: "256" }],
  ["`saxpy.ptx`", () => example("ptx/saxpy.ptx"), {}],
  ["`compute-reduce.tgsi`, 1,024 workgroups", () => shared("tgsi/compute-reduce.tgsi"), { "COMP.grid": "1024" }],
];

for (const [name, text, settings] of RUNS) {
  test(`running and debugging ${name}`, async ({ view, page }) => {
    const isDone = () => expect(view.engine).toContainText("Ran on");
    await view.open(text(), { engine: "cpu", check: "false", ...settings });
    await isDone();
    const run = await time(page, () => page.getByTestId("run").click(), isDone);
    await view.press("Debug");
    await view.press("Continue");
    await page.waitForTimeout(500);
    const isStopped = () => expect(page.locator(".cm-line.line-debugger-next")).toBeAttached();
    printRow(name, run, await time(page, () => view.press("Back"), isStopped));
  });
}
