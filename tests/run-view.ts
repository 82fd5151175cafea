// The Run view's parts by name.

import { readFileSync } from "node:fs";
import { audit } from "./audit";
import { test as base, expect, type Playground } from "./playground";

export const example = (path: string) => readFileSync(`static/examples/${path}`, "utf8");

/** A software adapter takes long to start. */
export const SLOWLY = { timeout: 60_000 };

export class RunView {
  readonly page;
  readonly result;
  readonly side;
  readonly engine;

  constructor(readonly playground: Playground) {
    this.page = playground.page;
    this.result = this.page.getByTestId("result");
    this.side = this.page.getByTestId("side");
    this.engine = this.page.getByTestId("engine");
  }

  /** Opens a link to the view. The settings are given without `run.`. */
  async open(text: string, settings: Record<string, string> = {}) {
    const prefixed = Object.fromEntries(Object.entries(settings).map(([name, value]) => [`run.${name}`, value]));
    await this.playground.open(text, { lang: text.includes(".entry") ? "ptx" : "tgsi", view: "run", ...prefixed });
  }

  input(name: string) {
    return this.page.locator(`[name="run.${name}"]`);
  }

  press(name: string) {
    return this.playground.button(name).click();
  }

  /** The cells of the first row that starts so. */
  row(first: string, within = this.result) {
    const start = this.page.locator("td:first-child").getByText(first, { exact: true });
    return within.getByRole("row").filter({ has: start }).first().getByRole("cell");
  }

  /** The canvas's pixel at a share of its width and height. */
  pixel(x: number, y: number) {
    return this.result
      .locator("canvas")
      .evaluate(
        (canvas: HTMLCanvasElement, at) => [
          ...(canvas.getContext("2d")?.getImageData(at.x * canvas.width, at.y * canvas.height, 1, 1).data ?? []),
        ],
        { x, y },
      );
  }

  async worker(name: string) {
    for (const worker of this.page.workers()) {
      if ((await worker.evaluate(() => self.name)) === name) return worker;
    }
    throw new Error(`no worker is named ${name}`);
  }

  expectAccessible() {
    return audit(this.page, "the Run view", ".results");
  }
}

export const test = base.extend<{ view: RunView }>({ view: ({ playground }, use) => use(new RunView(playground)) });

export const FLAT = `FRAG
DCL OUT[0], COLOR
IMM[0] FLT32 {1.0, 0.2, 0.0, 1.0}
MOV OUT[0], IMM[0]
END`;

export const GRADIENT = `FRAG
DCL IN[0], GENERIC[0], PERSPECTIVE
DCL OUT[0], COLOR
DCL CONST[0][0]
MUL OUT[0], IN[0], CONST[0][0]
END`;

export const ENDLESS = `COMP
DCL BUFFER[0]
DCL TEMP[0]
BGNLOOP
LOAD TEMP[0].x, BUFFER[0], TEMP[0].xxxx
STORE BUFFER[0].x, TEMP[0].xxxx, TEMP[0].xxxx
ENDLOOP
END`;

/** What every engine must show. `ran` matches what the view says of the engine. */
export function testEngine(ran: RegExp) {
  test("a compute shader fills a buffer", async ({ playground, view, page }) => {
    await playground.open(example("tgsi/reduction.tgsi"));
    await page.getByTestId("run").click();
    await expect(view.engine).toHaveText(ran, SLOWLY);
    await expect(view.row("0")).toHaveText(["0", "2016", "6112", "10208", "14304"]);
  });

  test("a picture follows typing", async ({ playground, view, page }) => {
    await playground.open(FLAT);
    await page.getByTestId("run").click();
    await expect(view.engine).toHaveText(ran, SLOWLY);
    expect(await view.pixel(0.5, 0.5)).toEqual([255, 51, 0, 255]);
    await playground.editor.getByText("MOV").click();
    await page.keyboard.press("End");
    await page.keyboard.type(".zyxw");
    await expect.poll(() => view.pixel(0.5, 0.5)).toEqual([0, 51, 255, 255]);
    await expect(view.engine).toHaveText(ran);
  });

  test("a PTX kernel runs at once, and again with other arguments", async ({ playground, view, page }) => {
    await playground.open(example("ptx/saxpy.ptx"), { lang: "ptx" });
    await page.getByTestId("run").click();
    await expect(view.engine).toHaveText(ran, SLOWLY);
    await expect(view.row("0")).toHaveText(["0", "0.0", "3.0", "6.0", "9.0"]);
    await view.input("arg1").fill("-0.5");
    await expect(view.row("0")).toHaveText(["0", "0.0", "0.5", "1.0", "1.5"]);
    await view.input("arg2.count").fill("2");
    await expect(view.result).toContainText(/ended early.*thread \(2, 0, 0\) of block \(0, 0, 0\)/);
  });

  test("an endless loop is named, and the page goes on", async ({ playground, view, page }) => {
    await playground.open(FLAT, { "run.size": "16", "run.COMP.grid": "1", "run.COMP.block": "1" });
    await page.getByTestId("run").click();
    await expect(view.engine).toHaveText(ran, SLOWLY);
    await playground.replaceText(ENDLESS);
    await expect(view.result).toContainText(/ended early.*may never end.*Run allows/);
    await playground.replaceText(FLAT);
    await expect.poll(() => view.pixel(0, 0)).toEqual([255, 51, 0, 255]);
    await expect(view.engine).toHaveText(ran);
  });
}

export { expect };
