// axe finds nothing serious in any view, light or dark.

import { audit } from "./audit";
import { expect, plainLink, SHADER, test } from "./playground";

for (const language of ["TGSI", "PTX", "TableGen", "Vector ABI"]) {
  test(`every tab of ${language}`, async ({ playground, page }) => {
    test.slow();
    await playground.open();
    await playground.button(language).click();
    await expect(playground.button(language)).toHaveAttribute("aria-pressed", "true");
    await playground.tokens.getByRole("option").nth(2).click();
    for (const tab of await page.getByRole("group", { name: "View", exact: true }).getByRole("button").all()) {
      await tab.click();
      await expect(page.locator(".results .blocks > *").first()).toBeVisible();
      await audit(page, await tab.innerText());
    }
  });
}

test("problems, notices and menus", async ({ playground, page }) => {
  await playground.open(`${SHADER.replace("MOV", "MOVE")}MOV OUT[0], TEMP[1]`);
  await page.getByTestId("share").click();
  await expect(playground.notice).toBeVisible();
  await playground.button("Export").click();
  await audit(page, "the Export menu");
  await page.setViewportSize({ width: 375, height: 700 });
  await playground.button("Examples").click();
  await audit(page, "the Examples menu on a phone");
});

const PAGES = {
  "the embedded page": [plainLink(SHADER).replace("#", "?embed#"), "BodySize"],
  "the course's contents": ["learn.html", "Practice"],
  "a lesson with exercises": ["learn.html#lesson=04-registers", "Complete the shader"],
  "a lesson with parts to name": ["learn.html#lesson=13-vector-names", "Give each part"],
  "a drill": ["learn.html#drill=1", "has flipped"],
};

for (const [view, [address, text]] of Object.entries(PAGES)) {
  test(view, async ({ playground: { page } }) => {
    await page.goto(address);
    await expect(page.getByText(text).first()).toBeVisible();
    await audit(page, view);
  });
}
