import { readdirSync, readFileSync } from "node:fs";
import type { Locator, Page } from "@playwright/test";
import { expect, Playground, plainLink, SHADER, test } from "./playground";

test.use({ permissions: ["clipboard-read", "clipboard-write"] });

const exercise = (page: Page, title: string) => page.getByRole("group", { name: title });
const verdict = (within: Locator) => within.getByTestId("verdict");
const check = (within: Locator) => within.getByRole("button", { name: "Check" }).click();

async function flipBits(word: Locator, value: number) {
  for (let bit = 0; bit < 32; bit++) if ((value >>> bit) & 1) await word.locator(`[data-bit="${bit}"]`).click();
}

test("a student takes a lesson, fails an exercise and then passes it", async ({ playground, page }) => {
  await playground.open();
  await page.getByRole("link", { name: "Learn" }).click();
  await page.getByRole("link", { name: "The header" }).click();
  await playground.replaceText("FRAG\nKILL\nKILL\nEND");
  await expect(playground.facts).toContainText("5 tokens");

  const encode = exercise(page, "Encode it by setting bits");
  await flipBits(encode.getByRole("toolbar").first(), 0x202);
  await flipBits(encode.getByRole("toolbar").last(), 4);
  await check(encode);
  await expect(verdict(encode)).toContainText("BodySize holds 2");
  await flipBits(encode.getByRole("toolbar").first(), 0x100);
  await check(encode);
  await expect(verdict(encode)).toHaveText("Right.");

  await page.reload();
  await expect(encode).toContainText("Solved");
  await page.getByRole("link", { name: "opscope course" }).click();
  await expect(page.getByRole("listitem").filter({ has: page.getByLabel("solved") })).toHaveText(["The header✓"]);
});

test("a picture is judged by what the shader draws", async ({ playground, page }) => {
  await page.goto("learn.html#lesson=04-registers");
  const picture = exercise(page, "Draw this picture");
  await expect(picture.getByTestId("result")).toBeVisible();
  await check(picture);
  await expect(verdict(picture)).toContainText("Red (.x) is wrong");
  await picture.getByRole("textbox", { name: "Source text" }).getByText("END").click();
  await page.keyboard.press("Home");
  await page.keyboard.insertText("MOV OUT[0].x, IN[0].yyyy\nMOV OUT[0].z, IN[0].xxxx\n");
  await check(picture);
  await expect(verdict(picture)).toHaveText("Right.");
  await expect(playground.problems.last()).toHaveText("No problems");
});

test("a teacher turns a snippet into an exercise link", async ({ playground, page, browser }) => {
  await playground.open("VERT\nRET\n END");
  await page.getByTestId("share").click();
  await page.getByRole("link", { name: "Make an exercise" }).click();
  await page.getByRole("link", { name: "Decode the words" }).click();
  await expect(exercise(page, "Decode the words")).toBeVisible();

  const student = await browser.newPage();
  await student.goto(page.url());
  const decode = exercise(student, "Decode the words");
  const answer = async (text: string) => {
    await decode.getByLabel("Your answer").fill(text);
    await student.keyboard.press("Enter");
  };
  await answer("NOP");
  await expect(verdict(decode)).toContainText("Opcode holds");
  await answer("ret");
  await decode.getByRole("button", { name: "Next question" }).click();
  await answer("END");
  await expect(decode).toContainText("Solved");
});

test("a drill's seed decides its questions", async ({ playground: { page } }) => {
  const question = async (seed: string) => {
    await page.goto(`learn.html#drill=${seed}`);
    await expect(page.getByRole("heading", { name: `Drill ${seed}` })).toBeVisible();
    await expect(page.getByText("Question 1 of 9")).toBeVisible();
    return page.getByTestId("exercise").textContent();
  };
  const first = await question("a");
  expect(await question("b")).not.toBe(first);
  expect(await question("a")).toBe(first);
});

for (const file of readdirSync("static/lessons").filter((name) => name !== "index.md")) {
  test(`${file} works on a phone`, async ({ playground, page }) => {
    await page.setViewportSize({ width: 375, height: 700 });
    await page.goto(`learn.html#lesson=${file.replace(".md", "")}`);
    const fences = readFileSync(`static/lessons/${file}`, "utf8").match(/^```\w.*/gm) ?? [];
    await expect(page.getByRole("button", { name: "Check" }).or(page.getByText("has flipped"))).toHaveCount(
      fences.filter((fence) => fence.includes("exercise=")).length,
    );
    for (const facts of await playground.facts.all()) await expect(facts).not.toBeEmpty();
    await expect(page.getByRole("heading", { level: 1 })).toBeInViewport();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
  });
}

test("an embedded page works, and leaves the visitor's text alone", async ({ playground, page, context, baseURL }) => {
  await playground.open(SHADER);
  await page.getByTestId("share").click();
  await playground.button("Copy embed tag").click();
  await expect(playground.notice).toContainText("Copied the tag");
  const tag = await page.evaluate(() => navigator.clipboard.readText());
  await playground.replaceText("FRAG\nEND");

  const host = await context.newPage();
  await host.route("**/host.html", (route) => route.fulfill({ contentType: "text/html", body: tag }));
  await host.goto(`${baseURL}../host.html`);
  const frame = host.frameLocator("iframe");
  await expect(frame.getByTestId("facts")).toContainText("11 tokens");
  await expect(frame.getByTestId("share")).toHaveCount(0);
  await frame.getByRole("textbox", { name: "Source text" }).press("ControlOrMeta+End");
  await host.keyboard.type("RET");
  await expect(frame.getByTestId("facts")).toContainText("12 tokens");

  const visitor = new Playground(await context.newPage());
  await visitor.open();
  expect(await visitor.text()).toBe("FRAG\nEND");
});

test("a diagram is saved as an SVG that a browser can read", async ({ playground, page }) => {
  await page.goto(plainLink(SHADER));
  await playground.row(/MOV/).click();
  await expect(playground.fields).toContainText("Opcode");
  const downloading = page.waitForEvent("download");
  await playground.button("Save as SVG").click();
  const svg = readFileSync(await (await downloading).path(), "utf8");
  const parse = (text: string) => {
    const root = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
    return [...root.querySelectorAll("text")].map((label) => label.textContent);
  };
  expect(await page.evaluate(parse, svg)).toContain("Opcode = MOV");
});
