import { readFile } from "node:fs/promises";
import { expect, SHADER, test } from "./playground";

test("the first visit opens on a working example", async ({ playground }) => {
  await playground.open();
  await expect(playground.editor).toContainText("FRAG");
  await expect(playground.problems).toHaveText("No problems");
  await expect(playground.fields).toContainText("BodySize");
});

test("typing shows tokens, their count and their size", async ({ playground, page }) => {
  await playground.open();
  await playground.replaceText("VERT\n");
  await page.keyboard.type("END");
  await expect(playground.tokens.locator(".word")).toHaveText(["00000102", "00000000", "00075002"]);
  await expect(playground.facts).toContainText("3 tokens");
  await expect(playground.facts).toContainText("12 bytes");
});

test("an error is shown at its place, and one click mends it", async ({ playground }) => {
  await playground.open(`// é😀\n${SHADER.replace("MOV", "MOVE")}`);
  await expect(playground.editor.locator(".cm-lintRange-error")).toHaveText("MOVE");
  await expect(playground.problems.getByRole("button", { name: "5:6" })).toBeVisible();
  await playground.problems.getByRole("button", { name: /MOV\b/ }).click();
  await expect(playground.problems).toHaveText("No problems");
  expect(await playground.text()).toBe(`// é😀\n${SHADER}`);
});

test("flipping a bit or picking a value changes the text, with undo", async ({ playground }) => {
  await playground.open(SHADER);
  await playground.row(/MOV/).click();
  await playground.fields.getByRole("button", { name: /Saturate/ }).click();
  await expect(playground.editor).toContainText("MOV_SAT OUT[0], IN[0]");
  await expect(playground.fields.getByRole("button", { name: /Saturate/ })).toHaveText("1");
  await playground.fields.getByRole("combobox", { name: "Opcode" }).selectOption({ label: "FRC" });
  await expect(playground.editor).toContainText("FRC_SAT OUT[0], IN[0]");
  await playground.button("Undo").click();
  await playground.editor.press("ControlOrMeta+z");
  expect(await playground.text()).toBe(SHADER);
});

test("a bit can be flipped from the keyboard", async ({ playground, page }) => {
  await playground.open(SHADER);
  await playground.tokens.press("End");
  await expect(playground.row(/END/)).toHaveAttribute("aria-selected", "true");
  await page.keyboard.press("ArrowUp");
  await expect(playground.fields).toContainText("Negate");
  await playground.fields.getByRole("button", { name: "Bit 31" }).press("ArrowRight");
  await page.keyboard.press("Space");
  await expect(playground.editor).toContainText("MOV OUT[0], |IN[0]|");
});

test("source, token and field light each other up", async ({ playground }) => {
  await playground.open(SHADER);
  const lit = playground.editor.locator(".source-lit");
  await playground.editor.getByText("POSITION").hover();
  await expect(playground.tokens.locator(".row.lit")).toContainText("POSITION");
  await expect(playground.fields.locator("tr.lit th")).toHaveText("Name");

  await playground.row(/END/).hover();
  await expect(lit).toHaveText(["END"]);

  await playground.row(/MOV/).click();
  await playground.fields.getByRole("rowheader", { name: "Opcode" }).hover();
  await expect(lit).toHaveText(["MOV"]);
  await expect(playground.row(/MOV/).locator(".strip .lit")).toHaveText("00000001");
});

test("hover explains and completion offers", async ({ playground, page }) => {
  await playground.open(SHADER);
  await playground.editor.getByText("MOV").hover();
  await expect(page.locator(".help")).toContainText("MOV");
  await playground.replaceText("VERT\n");
  await page.keyboard.type("UMU");
  await page
    .getByTestId("editor")
    .getByRole("option", { name: /^UMUL_HI/ })
    .click();
  expect(await playground.text()).toBe("VERT\nUMUL_HI");
});

test("the dialect changes the tokens", async ({ playground, page }) => {
  await playground.open("FRAG\nEND\n");
  await expect(playground.tokens.locator(".word").nth(1)).toHaveText("00000004");
  await page.getByRole("combobox", { name: "Dialect" }).selectOption("virgl");
  await expect(playground.tokens.locator(".word").nth(1)).toHaveText("00000000");
});

test("a downloaded binary opens again as the same tokens", async ({ playground, page }) => {
  await playground.open(SHADER);
  const words = playground.tokens.locator(".word");
  await expect(words).toHaveCount(11);
  const expected = await words.allTextContents();
  await playground.button("Export").click();
  const downloading = page.waitForEvent("download");
  await playground.button(/^Download Binary/i).click();
  const buffer = await readFile(await (await downloading).path());
  expect(buffer.readUInt32LE(0)).toBe(Number.parseInt(expected[0], 16));

  await playground.replaceText("FRAG\nEND");
  await expect(words).toHaveCount(3);
  await playground.openFile(buffer, "shader.bin");
  await expect(words).toHaveText(expected);
});

test("a file opens the same however it was saved", async ({ playground }) => {
  const windows = `\ufeff${SHADER.replaceAll("\n", "\r\n")}`;
  for (const saved of [Buffer.from(windows), Buffer.from(windows, "utf16le"), SHADER.replaceAll("\n", "\r")]) {
    await playground.open("FRAG\nEND");
    await expect(playground.facts).toContainText("3 tokens");
    await playground.openFile(saved);
    await expect(playground.facts).toContainText("11 tokens");
    expect(await playground.text()).toBe(SHADER);
  }
});

test("markup in the source stays text", async ({ playground, page }) => {
  const markup = '<img src=x onerror="document.title=1"><b>bold</b>';
  await playground.open(`VERT\nMOV ${markup}\n\`${markup}\`\nEND`, { dialect: markup, shader: markup });
  await expect(playground.problems).toContainText("error");
  await expect(playground.editor).toContainText(markup);
  await playground.editor.locator(".cm-lintRange-error").first().hover();
  await expect(page.locator(".cm-diagnostic").first()).toBeVisible();
  await expect(page.locator("#app :is(img[src=x], b)")).toHaveCount(0);
  await expect(page).toHaveTitle("opscope");
});

test("the end of a very long listing can be reached", async ({ playground }) => {
  await playground.open();
  await playground.replaceText(`VERT\nDCL IN[0]\nDCL OUT[0]\n${"ADD OUT[0], IN[0], IN[0]\n".repeat(100_000)}END`);
  await expect(playground.facts).toContainText(/400,?007 tokens/);
  await playground.tokens.evaluate((listing) => listing.scrollTo(0, listing.scrollHeight));
  await expect(playground.row(/END/)).toBeInViewport();
});

test("a text that grows long moves to a worker, with its dialect", async ({ playground, page }) => {
  await playground.open("FRAG\n", { dialect: "virgl" });
  await expect.poll(() => page.workers().length).toBe(0);
  await playground.editor.press("ControlOrMeta+End");
  await page.keyboard.insertText(`${"NOP\n".repeat(40_000)}END`);
  await expect(playground.facts).toContainText(/40,?003 tokens/);
  await expect(page.getByRole("combobox", { name: "Dialect" })).toHaveValue("virgl");
  expect(page.workers()).toHaveLength(1);
});

test("a paste in the wrong language is recognised", async ({ playground }) => {
  await playground.open();
  const pastes = {
    "Vector ABI": "undefined reference to `_ZGVdN8v_cosf'",
    PTX: ".version 7.0\n.target sm_80\n.address_size 64\n.visible .entry k() { ret; }",
    TableGen: "class Reg<int n> { int Number = n; }\ndef R0 : Reg<0>;",
    TGSI: SHADER,
  };
  for (const [language, text] of Object.entries(pastes)) {
    await playground.replaceText(text);
    await playground.button(`Switch to ${language}`).click();
    await expect(playground.button(language)).toHaveAttribute("aria-pressed", "true");
    await expect(playground.tokens.getByRole("option").first()).toBeVisible();
    expect(await playground.text()).toBe(text);
  }
});
