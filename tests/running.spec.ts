// The Run view in a browser that has no WebGPU adapter.

import { ENDLESS, example, expect, FLAT, GRADIENT, test, testEngine } from "./run-view";

testEngine(/^Ran on the CPU .* because this browser (offers no WebGPU adapter|has no WebGPU)/);

test("no engine is downloaded before it is needed", async ({ playground, view, page, context }) => {
  const binaries: string[] = [];
  context.on("request", (request) => binaries.push(...(request.url().match(/(run|gpu)(?=_bg\.wasm)/g) ?? [])));
  await playground.open(FLAT);
  expect(binaries).toEqual([]);
  await page.getByTestId("run").click();
  await expect(view.engine).toContainText("Ran on");
  expect(binaries).toEqual(["run"]);
});

test("a slider changes the picture, a pixel is read, and the link holds both", async ({ view, page }) => {
  await view.open(GRADIENT, { size: "16" });
  await page.getByRole("slider", { name: "CONST[0][0].x" }).fill("0.5");
  await expect(view.input("FRAG.CONST[0][0].x")).toHaveValue("0.5");
  const canvas = view.result.locator("canvas");
  await canvas.click({ position: { x: 2, y: 2 } });
  await expect(view.result).toContainText("Pixel (0, 0)");
  await canvas.press("Shift+ArrowRight");
  await expect(view.row("OUT[0]")).toHaveText(["OUT[0]", "0.484375", "0.015625", "0.0", "1.0"]);
  await view.expectAccessible();
  await page.getByTestId("share").click();
  await expect(page).toHaveURL(/#v1=/);
  await page.reload();
  await expect(view.row("drawn")).toHaveText(["drawn", "124", "4", "0", "255"]);
});

test("an animation waits for Play, and Pause keeps its time", async ({ view }) => {
  await view.open(example("tgsi/plasma.tgsi"), { size: "64" });
  await expect(view.playground.button("Stop")).toBeDisabled();
  const first = await view.pixel(0.3, 0.3);
  await view.press("Play");
  await expect.poll(async () => Number(await view.input("time").inputValue())).toBeGreaterThan(0.5);
  await view.press("Pause");
  await expect(view.playground.button("Stop")).toBeDisabled();
  expect(await view.pixel(0.3, 0.3)).not.toEqual(first);
  await view.input("time").fill("0");
  await expect.poll(() => view.pixel(0.3, 0.3)).toEqual(first);
});

test("a pair draws a shape, and a mismatch between the two is named", async ({ playground, view }) => {
  const pair = example("tgsi/cube.tgsi");
  await view.open(pair, { size: "64" });
  await expect.poll(async () => (await view.pixel(0.5, 0.5))[3]).toBe(255);
  expect(await view.pixel(0, 0)).toEqual([0, 0, 0, 0]);
  await view.input("VERT.mesh").selectOption("quad");
  await view.input("VERT.CONST[0][0..3]").selectOption("identity");
  await expect.poll(async () => (await view.pixel(0, 0))[3]).toBe(255);
  await playground.replaceText(pair.replace("IN[1], GENERIC[1]", "IN[1], GENERIC[7]"));
  await expect(view.row("20")).toContainText(["20", "GENERIC[7]"]);
});

test("a dropped image becomes the texture", async ({ view, page }) => {
  const sampling = GRADIENT.replace(/DCL CONST.*\n.*/, "DCL SAMP[0]\nTEX OUT[0], IN[0], SAMP[0], 2D");
  await view.open(sampling, { size: "16" });
  await expect(view.engine).toContainText("Ran on");
  const dataTransfer = await page.evaluateHandle(async () => {
    const canvas = new OffscreenCanvas(600, 300);
    Object.assign(canvas.getContext("2d") as OffscreenCanvasRenderingContext2D, { fillStyle: "#0a141e" }).fillRect(
      0,
      0,
      600,
      300,
    );
    const transfer = new DataTransfer();
    transfer.items.add(new File([await canvas.convertToBlob()], "night.png", { type: "image/png" }));
    return transfer;
  });
  await view.result.dispatchEvent("drop", { dataTransfer });
  await expect.poll(() => view.pixel(0.5, 0.5)).toEqual([10, 20, 30, 255]);
  expect(await view.playground.text()).toBe(sampling);
});

test("a buffer is filled from a file, and shown in each form", async ({ view }) => {
  await view.open(example("ptx/saxpy.ptx"), {
    arg0: "2",
    "arg3.fill": "zeros",
    "arg3.count": "4",
    "arg2.fill": "file",
  });
  const buffer = Buffer.from(new Float32Array([1.5, -4]).buffer);
  await view.side.getByLabel("File", { exact: true }).setInputFiles({ name: "x.bin", mimeType: "", buffer });
  await expect(view.row("0")).toHaveText(["0", "3.0", "-8.0", "0.0", "0.0"]);
  await view.input("arg3.show").selectOption("hex");
  await expect(view.row("0")).toHaveText(["0", "40400000", "c1000000", "00000000", "00000000"]);
  await view.input("arg3.show").selectOption("signed");
  await expect(view.row("0")).toContainText(["1077936128", "-1056964608"]);
  await view.input("arg3.show").selectOption("grey");
  await expect.poll(() => view.pixel(0, 0)).toEqual([255, 255, 255, 255]);
  expect(await view.pixel(0.5, 0)).toEqual([0, 0, 0, 255]);
  await view.expectAccessible();
});

test("the WGSL and the source light each other", async ({ playground, view, page }) => {
  await view.open(GRADIENT, { tab: "wgsl" });
  await playground.editor.getByText("MUL").hover();
  await expect(view.result.locator(".lit").first()).toContainText("// 5: MUL OUT[0], IN[0], CONST[0][0]");
  await view.result.getByText("// 5: MUL OUT[0]").hover();
  await expect(page.locator(".cm-line:has(.source-lit)")).toHaveText("MUL OUT[0], IN[0], CONST[0][0]");
  await view.expectAccessible();
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await view.press("Copy");
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toContain("@compute");
});

test("a link's run is given up, and one that was asked for can be stopped", async ({ view }) => {
  await view.open(ENDLESS.replace("BGNLOOP", "").replace("ENDLOOP", ""), { "COMP.grid": "60000 60000" });
  await expect(view.result).toContainText("stopped after 10 seconds", { timeout: 30_000 });
  await view.press("Run to the end");
  await expect(view.engine).toContainText("Running…");
  await view.press("Stop");
  await expect(view.result).toContainText("The run was stopped.");
});

test("the view fits a phone", async ({ view, page }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  for (const tab of ["result", "debug", "wgsl"]) {
    await view.open(example("ptx/saxpy.ptx"), { tab });
    await expect(view.result).not.toBeEmpty();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  }
});

test.describe(() => {
  test.use({ expectsErrors: true });

  test("a worker that dies says so, and starts again on an edit", async ({ playground, view, page }) => {
    await view.open(GRADIENT, { size: "16" });
    await expect(view.engine).toContainText("Ran on");
    await (await view.worker("run")).evaluate(() => reportError(new Error("out of memory")));
    await page.getByTestId("run").click();
    await expect(playground.notice).toContainText("The engine stopped");
    await playground.replaceText(FLAT);
    await expect.poll(() => view.pixel(0, 0)).toEqual([255, 51, 0, 255]);
    await expect(playground.notice).toBeHidden();
  });
});
