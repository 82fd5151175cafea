// Links and saved text: nothing that the visitor typed is lost.

import { execFileSync } from "node:child_process";
import { expect, Playground, plainLink, SHADER, test } from "./playground";

const OWN = "FRAG\nKILL\nEND";

test.use({ permissions: ["clipboard-read", "clipboard-write"] });

async function share(playground: Playground) {
  await playground.page.getByTestId("share").click();
  await expect(playground.notice).toContainText("Copied the link");
  return playground.page.evaluate(() => navigator.clipboard.readText());
}

test("a shared link opens the same text and dialect for someone else", async ({ playground, browser }) => {
  const text = `// é + 😀 & <b>\n${SHADER}`;
  await playground.open(text, { dialect: "virgl" });
  const link = await share(playground);
  expect(link).toMatch(/#v1=[\w-]+[a-z\d]$/i);

  const other = new Playground(await browser.newPage());
  await other.page.goto(link);
  await expect(other.page.getByRole("combobox", { name: "Dialect" })).toHaveValue("virgl");
  expect(await other.text()).toBe(text);
});

test("a link from the command line opens", async ({ playground, page, baseURL }) => {
  const command = process.env.OPSCOPE_BIN ?? "target/debug/opscope";
  await page.goto(execFileSync(command, ["link", "--url", `${baseURL}`, "-"], { input: SHADER, encoding: "utf8" }));
  await expect(playground.facts).toContainText("11 tokens");
});

test("a damaged link says so and leaves the visitor's text", async ({ playground, page }) => {
  await playground.open(SHADER);
  const link = await share(playground);
  await playground.replaceText(OWN);
  await page.goto(link.slice(0, -9));
  await expect(playground.notice).toContainText("cut off");
  expect(await playground.text()).toBe(OWN);

  await page.reload();
  await expect(playground.notice).toContainText("damaged");
  expect(await playground.text()).toBe(OWN);
});

test("the visitor's text outlives a link, even one that is then edited", async ({ playground, page }) => {
  await playground.open();
  await playground.replaceText(OWN);
  await page.goto(plainLink(SHADER));
  await playground.button("Back to my text").click();
  await expect.poll(() => playground.text()).toBe(OWN);

  await page.goto(plainLink(SHADER));
  await expect(playground.editor).toContainText("VERT");
  await playground.replaceText("GEOM");
  await page.reload();
  await expect(playground.editor).toHaveText("GEOM");
  await playground.button("Recent").click();
  await playground.button(/FRAG KILL END/).click();
  await expect.poll(() => playground.text()).toBe(OWN);
});

test("each of two tabs keeps its own text over a reload, and a new one gets the last", async ({
  playground,
  context,
}) => {
  const second = new Playground(await context.newPage());
  await playground.open();
  await second.open();
  await playground.replaceText("VERT\n");
  await playground.page.keyboard.type("RET ");
  await playground.page.reload();
  await second.replaceText(OWN);
  await second.page.reload();
  await expect.poll(() => second.text()).toBe(OWN);
  await playground.page.reload();
  await expect.poll(() => playground.text()).toBe("VERT\nRET ");

  const third = new Playground(await context.newPage());
  await third.open();
  expect(await third.text()).toBe(OWN);
});
