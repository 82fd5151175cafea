// What the page does with TGSI as people paste it.

import { expect, SHADER, test } from "./playground";

const DRIVER = 'a = "VERT\\nEND\\n";\nb = "FRAG\\n"\n    "KILL\\n"\n    "END\\n";';

test("a picker chooses among the shaders of a C file", async ({ playground, page }) => {
  await playground.open(DRIVER);
  await expect(playground.facts).toContainText("3 tokens");
  await page.getByRole("combobox", { name: "Shader" }).selectOption("2");
  await expect(playground.row("KILL")).toBeVisible();
});

test("one click rewrites an old opcode", async ({ playground }) => {
  await playground.open(SHADER.replace("MOV OUT[0], IN[0]", "SUB OUT[0], IN[0], IN[0]"));
  await playground.button(/rewrite as/i).click();
  await expect.poll(() => playground.text()).toContain("ADD OUT[0], IN[0], -IN[0]");
});

test("hex words decode and turn into text", async ({ playground }) => {
  await playground.open("00000102 00000004 00075002");
  await expect(playground.row("END")).toBeVisible();
  await playground.button(/turn them into text/i).click();
  await expect.poll(() => playground.text()).toBe("FRAG\n  0: END");
});
