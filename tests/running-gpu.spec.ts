// Running on WebGPU, with Chromium's software adapter.

import { example, expect, FLAT, SLOWLY, test, testEngine } from "./run-view";

test.use({
  launchOptions: {
    executablePath: process.env.CHROMIUM || undefined,
    args: ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"],
  },
});

const ON_GPU = /^Ran on WebGPU/;

testEngine(ON_GPU);

test("both engines draw the same cube", async ({ view, page }) => {
  const pixels = () =>
    view.result
      .locator("canvas")
      .evaluate((canvas: HTMLCanvasElement) => [...(canvas.getContext("2d")?.getImageData(0, 0, 64, 64).data ?? [])]);
  await view.open(example("tgsi/cube.tgsi"), { size: "64" });
  await page.getByTestId("run").click();
  await expect(view.engine).toHaveText(ON_GPU, SLOWLY);
  const onGpu = await pixels();
  await view.input("engine").selectOption("cpu");
  await expect(view.engine).toHaveText(/^Ran on the CPU .* as you chose/);
  const onCpu = await pixels();
  expect(new Set(onCpu).size).toBeGreaterThan(50);
  expect(Math.max(...onCpu.map((byte, at) => Math.abs(byte - (onGpu[at] ?? 999))))).toBeLessThanOrEqual(2);
});

test("doubles run on the CPU, unless WebGPU is demanded", async ({ view, page }) => {
  await view.open(example("ptx/saxpy.ptx").replaceAll(".f32", ".f64").replaceAll(", 4,", ", 8,"));
  await page.getByTestId("run").click();
  await expect(view.engine).toHaveText(/^Ran on the CPU .* because the GPU cannot run .*\(line \d+\)/, SLOWLY);
  await expect(view.row("0")).toHaveText(["0", "0.0", "3.0", "6.0", "9.0"]);
  await view.input("engine").selectOption("gpu");
  await expect(view.result).toContainText(/This cannot run.*the GPU cannot run/);
});

test("after a lost device the CPU draws, and then a new device", async ({ view, page }) => {
  await view.open(FLAT, { size: "16" });
  await page.getByTestId("run").click();
  await expect(view.engine).toHaveText(ON_GPU, SLOWLY);
  await (await view.worker("gpu")).evaluate(`{
    const { createCommandEncoder } = GPUDevice.prototype;
    GPUDevice.prototype.createCommandEncoder = function (...options) {
      GPUDevice.prototype.createCommandEncoder = createCommandEncoder;
      this.destroy();
      return this.createCommandEncoder(...options);
    };
  }`);
  await page.getByTestId("run").click();
  await expect(view.engine).toHaveText(/^Ran on the CPU .* because the GPU failed/);
  expect(await view.pixel(0, 0)).toEqual([255, 51, 0, 255]);
  await page.getByTestId("run").click();
  await expect(view.engine).toHaveText(ON_GPU);
});
