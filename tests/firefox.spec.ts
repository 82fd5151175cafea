// The main flows in the Firefox that FIREFOX names, which has no WebGPU here and so runs on the CPU.

import { expect, SHADER, test } from "./playground";

test.skip(!process.env.FIREFOX, "FIREFOX is not set");
test.use({ browserName: "firefox", channel: "moz-firefox", launchOptions: { executablePath: process.env.FIREFOX } });

test("type, mend an error, flip a bit, share and reopen", async ({ playground, page, context }) => {
  await playground.open(SHADER);
  await playground.editor.getByText("END").click();
  await page.keyboard.press("Home");
  await page.keyboard.type("NOPP\n");
  await expect(playground.editor.locator(".cm-lintRange-error")).toHaveText("NOPP");
  await playground.problems.getByRole("button", { name: /NOP$/ }).click();
  await expect(playground.facts).toContainText("12 tokens");

  await playground.row(/MOV/).click();
  await playground.fields.getByRole("button", { name: /Saturate/ }).click();
  await expect(playground.editor).toContainText("MOV_SAT");
  await page.reload();
  await expect(playground.editor).toContainText("MOV_SAT");

  await page.getByTestId("share").click();
  await expect(playground.notice).toContainText("the link");
  const other = await context.newPage();
  await other.goto(await page.evaluate(() => location.href));
  await expect(other.getByTestId("editor")).toContainText("MOV_SAT");
});

test("every language answers", async ({ playground }) => {
  await playground.open();
  for (const [language, row] of Object.entries({ PTX: /ld/, TableGen: /ADD/, "Vector ABI": /_ZGV/ })) {
    await playground.button(language).click();
    await expect(playground.row(row).first()).toBeVisible();
  }
});

test("a shader runs on the CPU", async ({ playground, page }) => {
  await playground.open();
  await page.getByTestId("run").click();
  await expect(page.getByTestId("result").getByRole("img")).toBeVisible();
  await expect(page.getByText(/on the CPU/).first()).toBeVisible();
});

test("an exercise is failed and then passed", async ({ playground: { page } }) => {
  await page.goto("learn.html#lesson=03-instruction");
  const decode = page.getByRole("group", { name: "Decode the words" });
  for (const [answer, verdict] of Object.entries({ NOP: "Opcode holds", RET: "Right." })) {
    await decode.getByLabel("Your answer").fill(answer);
    await decode.getByRole("button", { name: "Check" }).click();
    await expect(decode.getByTestId("verdict")).toContainText(verdict);
  }
});
