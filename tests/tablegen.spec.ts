import { mkdirSync, writeFileSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { expect, test } from "./playground";

const example = (name: string) => readFile(`static/examples/tablegen/${name}.td`, "utf8");
const lang = "tablegen";

test("an instruction is encoded from its operands, and the word is decoded again", async ({ playground, page }) => {
  await playground.open(await example("tiny-isa"), { lang });
  await playground.row("BEQ").click();
  await expect(playground.fields).toContainText("offset[5:3]");
  for (const [operand, value] of Object.entries({ ra: "R2", rb: "3", offset: "-36" })) {
    await page.locator(`input[name="operand.${operand}"]`).fill(value);
  }
  await expect(playground.fields).toContainText("0xcd38");

  await playground.button("Decode").click();
  await page.getByLabel("Word").fill("38 cd");
  await expect(page.getByRole("row", { name: /^BEQ/ })).toContainText("offset=92 rb=3 ra=2");
  await page.locator("[data-bit='0']").click();
  await expect(page.getByRole("row", { name: /^BNE/ })).toBeVisible();
});

test("a search finds a record, and a field leads back to its loop", async ({ playground, page }) => {
  await playground.open(await example("origins"), { lang });
  await page.getByLabel("Search").fill("add32_m");
  await expect(playground.tokens.getByRole("option")).toHaveCount(1);
  await playground.button("Bytes").click();
  await expect(playground.fields.getByRole("row", { name: /foreach width = 32/ }).first()).toBeVisible();
});

test("LLVM's headers are fetched, or the error says how to get them", async ({ playground }) => {
  const built = await readdir("dist", { recursive: true });
  await playground.open(await example("llvm-target"), { lang });
  if (built.some((path) => path.endsWith("Target.td"))) {
    await expect(playground.facts).toContainText("4 instructions", { timeout: 60_000 });
    await expect(playground.problems).toHaveText("No problems");
  } else {
    await expect(playground.problems).toContainText("drop a folder");
  }
});

test("endless recursion meets its limit before the end of the browser's stack", async ({ playground }) => {
  const texts = [
    "class F<int n> { int w = 0; int v = F<!add(n, 1)>.w; } def X : F<0>;",
    "class F<int n> { list<F> v = !foreach(x, [n], F<x>); } def X : F<0>;",
    "def X { dag a = !foldl((? 1), !range(245), s, i, (? s)); string b = !repr(a); }",
    `defvar a = ${"!add(1, ".repeat(195)}1${")".repeat(195)};`,
  ];
  await playground.open(`${"if 1 then ".repeat(190)}${texts[2]}\n${texts[3]}`, { lang });
  await expect(playground.problems).toHaveText("No problems");
  for (const text of texts.slice(0, 2)) {
    await playground.replaceText("def Clean;");
    await expect(playground.problems).toHaveText("No problems");
    await playground.replaceText(text);
    await expect(playground.problems).toContainText("the recursion does not end");
  }
});

test("a folder opens as one text with its includes", async ({ playground, page }, info) => {
  const folder = info.outputPath("Toy");
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${folder}/Toy.td`, 'include "Base.td"\ndef Answer : Base;\n');
  writeFileSync(`${folder}/Base.td`, "class Base { int Value = 42; }\n");
  await playground.open();
  await page.getByTestId("open-folder").setInputFiles(folder);
  await playground.row(/Answer/).click();
  await playground.button("class Base").click();
  await expect(page.getByRole("dialog")).toContainText("int Value = 42");
  await playground.button("Close").click();
  await page.getByRole("combobox", { name: "File" }).selectOption("Toy/Base.td");
  await expect(playground.editor).toContainText("class Base");
});
