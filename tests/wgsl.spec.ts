// Chromium's compiler is stricter than wgpu's, so it must see the WGSL of every run case too.

import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { gunzipSync } from "node:zlib";
import { expect, type Page, test } from "@playwright/test";

const SUITES = resolve(process.env.OPSCOPE_SHARED ?? "../shared", "conformance");
const BIN = resolve(process.env.OPSCOPE_BIN ?? "target/release/opscope");

/** Each suite, and the share of its cases that the writer may refuse. */
const REFUSABLE = {
  "tgsi/run-vertex": 0,
  "tgsi/run-fragment": 0,
  "tgsi/run-compute": 0,
  "tgsi/run-mesa-11": 0,
  "ptx/run-kernels": 0.1,
  "ptx/run-ops": 0.1,
};

interface Case {
  name: string;
  args: string[];
  files: Record<string, string>;
  cpu_only?: boolean;
}

test.use({
  launchOptions: {
    executablePath: process.env.CHROMIUM || undefined,
    args: ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"],
  },
});

async function readCases(suite: string): Promise<Case[]> {
  const lines = gunzipSync(await readFile(join(SUITES, `${suite}.jsonl.gz`))).toString();
  const cases: Case[] = lines
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  return cases.filter((one) => !one.cpu_only);
}

/** The case's WGSL, or nothing if it is refused. */
async function writeWgsl({ args, files }: Case, cwd: string): Promise<string | undefined> {
  await Promise.all(Object.entries(files).map(([name, text]) => writeFile(join(cwd, name), text)));
  try {
    return (await promisify(execFile)(BIN, args.with(1, "wgsl"), { cwd, maxBuffer: Infinity })).stdout;
  } catch (error) {
    if (String(error).includes("the GPU cannot run")) return undefined;
    throw error;
  }
}

/** Every error and warning that the browser has for the shaders. */
async function complaints(page: Page, shaders: [name: string, code: string][]): Promise<string[]> {
  // WebGPU needs a secure context, which any page of the local server is.
  await page.goto("/package.json");
  return page.evaluate(async (shaders) => {
    const adapter = await navigator.gpu.requestAdapter();
    if (!adapter) throw new Error("no WebGPU adapter");
    const device = await adapter.requestDevice();
    const found = shaders.map(async ([name, code]) => {
      const { messages } = await device.createShaderModule({ code }).getCompilationInfo();
      return messages.map(({ lineNum, message }) => `${name}:${lineNum}: ${message}`);
    });
    return (await Promise.all(found)).flat();
  }, shaders);
}

test("the browser refuses a barrier that only some invocations reach", async ({ page }) => {
  const code = `@compute @workgroup_size(2) fn main(@builtin(local_invocation_index) index: u32) {
    if index == 0u { workgroupBarrier(); }
  }`;
  expect((await complaints(page, [["bad", code]]))[0]).toContain("uniform control flow");
});

for (const [suite, refusable] of Object.entries(REFUSABLE)) {
  test(`the browser compiles the WGSL of ${suite}`, async ({ page }, { outputDir }) => {
    test.skip(!existsSync(SUITES), "the conformance suites are not here");
    test.slow();
    await mkdir(outputDir, { recursive: true });
    const cases = await readCases(suite);
    const shaders: [string, string][] = [];
    const refused: string[] = [];
    for (const one of cases) {
      const code = await writeWgsl(one, outputDir);
      if (code === undefined) refused.push(one.name);
      else shaders.push([one.name, code]);
    }
    expect(refused.length, `refused: ${refused}`).toBeLessThanOrEqual(refusable * cases.length);
    expect(await complaints(page, shaders)).toEqual([]);
  });
}
