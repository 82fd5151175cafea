// The debugger in the Run view.

import { ENDLESS, example, expect, test } from "./run-view";

const ROOT = `FRAG
DCL IN[0], GENERIC[0], PERSPECTIVE
DCL OUT[0], COLOR
DCL TEMP[0]
IMM[0] FLT32 {-0.5, 1.0, 0.0, 0.0}
  0: ADD TEMP[0].x, IN[0].xxxx, IMM[0].xxxx
  1: CAL :4
  2: MOV OUT[0], TEMP[0].yyyy
  3: END
  4: BGNSUB
  5: SQRT TEMP[0].y, TEMP[0].xxxx
  6: ENDSUB`;

test("a clicked pixel is stepped through, back, and to its NaN", async ({ view, page }) => {
  const next = page.locator(".cm-line.line-debugger-next");
  await view.open(ROOT, { size: "16" });
  await view.result.locator("canvas").click({ position: { x: 2, y: 2 } });
  await view.press("Debug this pixel");
  await expect(next).toContainText("ADD");
  await view.press("Step");
  await expect(view.row("TEMP[0]")).toHaveText(["TEMP[0]", "-0.46875 ●", "–", "", ""]);
  await page.keyboard.press("n");
  await expect(next).toContainText("MOV");
  await expect(view.row("TEMP[0]")).toHaveText(["TEMP[0]", "-0.46875", "NaN ●", "", ""]);
  await view.press("Restart");
  await view.press("Step");
  await view.press("Back");
  await expect(next).toContainText("ADD");
  await view.press("To NaN");
  await expect(view.result).toContainText("Line 11 gave a NaN · pixel (0, 0)");
  await view.expectAccessible();
  await view.press("Result");
  await expect(next).toBeHidden();
});

test("a breakpoint moves with the text, and shows the lanes that part", async ({ playground, view, page }) => {
  await view.open(example("ptx/saxpy.ptx"), { tab: "debug", arg0: "5" });
  await expect(view.result).toContainText("At the start");
  await playground.editor.getByText("fma").click();
  await page.keyboard.press("F9");
  await page.keyboard.press("ControlOrMeta+Home");
  await page.keyboard.press("Enter");
  await view.press("Continue");
  await expect(page.locator(".cm-line.line-debugger-next")).toContainText("fma");
  await expect(view.result).toContainText("active mask 0x0000001f");
  const lanes = page.getByRole("group", { name: "Lanes" }).getByRole("button");
  await expect(lanes).toHaveCount(32);
  await lanes.nth(3).click();
  await expect(view.input("debug.thread")).toHaveValue("3 0 0");
  await view.press("Step");
  await expect(view.row("%y_i")).toHaveText(["%y_i", "9.0 ●", "41100000"]);
  await view.expectAccessible();
  await page.locator(".cm-lineNumbers .line-breakpoint-set").click();
  await view.press("Reverse");
  await expect(view.result).toContainText("At the start");
});

test("a race is reported with its lines and threads, beside shared memory", async ({ view }) => {
  await view.open(example("tgsi/race.tgsi"), { tab: "debug", "debug.block": "1" });
  await expect(view.row("0", view.side)).toHaveText(["0", "–", "–", "–", "–"]);
  await view.press("Continue");
  await expect(view.row("0", view.side)).toHaveText(["0", "64", "65", "66", "67"]);
  await expect(view.row("17")).toContainText(["17", /thread \(\d+, 0, 0\) of block \(1, 0, 0\)/]);
  await expect(view.row("15")).toContainText(["15", /thread \(\d+, 0, 0\)/]);
});

test("an endless loop can be stopped where it is", async ({ view }) => {
  await view.open(ENDLESS, { tab: "debug" });
  await view.press("Continue");
  await view.press("Stop");
  await expect(view.result).toContainText(/Stopped at line [4-7]/);
  await view.press("Step");
  await expect(view.result).toContainText(/Line [4-7] is next/);
});
