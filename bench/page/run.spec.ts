// Times the CPU engine in Chromium beside the command line on one thread, by CPU time. OPSCOPE_BIN is a release build.

import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import type { CDPSession } from "@playwright/test";
import { expect, test } from "../../tests/run-view";
import { shared } from "./texts";

const ROUNDS = 5;
const BIN = process.env.OPSCOPE_BIN ?? "target/release/opscope";

const matrices = [0, 1, 2].flatMap((at) => [
  [`arg${at}.fill`, "zeros"],
  [`arg${at}.count`, `${512 * 512}`],
]);

/** Each is large enough that starting up and showing the result count for little. */
const CASES = [
  {
    name: "compute-reduce, 32,768 workgroups",
    text: () => shared("tgsi/compute-reduce.tgsi"),
    settings: { "COMP.grid": "32768", "COMP.BUFFER[0].count": "32768" },
    command: ["tgsi", "run"],
    job: { grid: [32768], buffers: { 0: { zeros: 4 * 32768 } } },
  },
  {
    name: "fragment-alu with 256 rounds, 512 x 512 pixels",
    text: () => shared("tgsi/fragment-alu.tgsi").replace("{0, 1, 16, 0}", "{0, 1, 256, 0}"),
    settings: { size: "512" },
    command: ["tgsi", "render", "--output", "target/playwright/bench.png"],
    job: { size: [512, 512] },
  },
  {
    name: "matmul, 512 x 512",
    text: () => shared("ptx/matmul.ptx"),
    settings: { grid: "32 32", block: "16 16", arg3: "512", ...Object.fromEntries(matrices) },
    command: ["ptx", "run"],
    job: {
      grid: [32, 32],
      block: [16, 16],
      args: [...Array(3).fill({ buffer: { zeros: 4 * 512 * 512 } }), { value: { i32: [512] } }],
    },
  },
];

function nativeSeconds(args: string[], input: string) {
  const script = 'TIMEFORMAT="%3U %3S"; time "$@" >/dev/null';
  const { status, stderr } = spawnSync("bash", ["-c", script, "bash", BIN, ...args], { input, encoding: "utf8" });
  expect(status, stderr).toBe(0);
  return stderr.split(" ").reduce((sum, seconds) => sum + Number(seconds), 0);
}

/** All that the page and its workers have used. */
async function rendererSeconds(session: CDPSession) {
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  return processInfo.filter(({ type }) => type === "renderer").reduce((sum, { cpuTime }) => sum + cpuTime, 0);
}

for (const { name, text, settings, command, job } of CASES) {
  test(`the CPU engine on ${name}`, async ({ view, browser }) => {
    test.setTimeout(300_000);
    const session = await browser.newBrowserCDPSession();
    const jobPath = "target/playwright/bench.json";
    mkdirSync("target/playwright", { recursive: true });
    writeFileSync(jobPath, JSON.stringify(job));
    await view.open(text(), { engine: "cpu", check: "false", ...settings });
    await expect(view.result).not.toBeEmpty();
    let [inBrowser, native] = [Infinity, Infinity];
    for (let round = 0; round < ROUNDS; round++) {
      const start = await rendererSeconds(session);
      // Playwright's own polling would be counted.
      await view.engine.evaluate(
        (status) =>
          new Promise<void>((done) => {
            const look = () => status.textContent?.startsWith("Ran on") && done();
            new MutationObserver(look).observe(status, { subtree: true, childList: true, characterData: true });
            document.querySelector<HTMLElement>("[data-testid=run]")?.click();
          }),
      );
      inBrowser = Math.min(inBrowser, (await rendererSeconds(session)) - start);
      native = Math.min(native, nativeSeconds([...command, "--threads", "1", "--job", jobPath, "-"], text()));
    }
    await expect(view.result).not.toContainText("ended early");
    const ratio = (native / inBrowser).toFixed(2);
    console.log(
      `${name}: ${inBrowser.toFixed(2)} s in the browser, ${native.toFixed(2)} s native: ${ratio} of its speed`,
    );
  });
}
