// When the browser lets the page down, it says so and keeps the text.

import { expect, SHADER, test } from "./playground";

test.use({ expectsErrors: true });

test("a worker that dies is started again", async ({ playground, page }) => {
  await playground.open("def A;\n", { lang: "tablegen" });
  await page.workers()[0].evaluate(() => reportError(new Error("out of memory")));
  await playground.editor.getByText("A").click();
  await expect(playground.notice).toContainText("The analysis stopped");
  await playground.editor.press("ControlOrMeta+End");
  await page.keyboard.type("def B;");
  await expect(playground.tokens.getByRole("option")).toHaveCount(2);
  expect(await playground.text()).toBe("def A;\ndef B;");
});

test("after a trap on the page's own thread, a worker takes over", async ({ playground, page }) => {
  await playground.open(SHADER);
  await page.evaluate(() => {
    Reflect.apply = () => {
      throw new WebAssembly.RuntimeError("unreachable");
    };
  });
  await playground.editor.getByText("MOV").click();
  await expect(playground.notice).toContainText("The analysis stopped");
  await playground.editor.press("ControlOrMeta+End");
  await page.keyboard.type("RET");
  await expect(playground.facts).toContainText("12 tokens");
  expect(await playground.text()).toBe(`${SHADER}RET`);
});

test("a language that cannot be downloaded can be tried again", async ({ playground, context }) => {
  await playground.open();
  await context.route("**/vfabi_bg.wasm*", (route) => route.abort());
  await playground.button("Vector ABI").click();
  await expect(playground.notice).toContainText("could not be downloaded");
  await context.unrouteAll();
  await playground.button("Try again").click();
  await expect(playground.row(/_ZGV/).first()).toBeVisible();
});

const BROKEN_STORAGE = {
  forbidden: () => {
    IDBFactory.prototype.open = () => {
      throw new DOMException("", "SecurityError");
    };
  },
  full: () => {
    IDBObjectStore.prototype.put = () => {
      throw new DOMException("", "QuotaExceededError");
    };
  },
};

for (const [state, breakStorage] of Object.entries(BROKEN_STORAGE)) {
  test(`storage that is ${state} gives a message`, async ({ playground, page }) => {
    await page.addInitScript(breakStorage);
    await playground.open();
    await playground.replaceText(SHADER);
    await expect(playground.notice).toContainText("cannot be saved");
    await expect(playground.facts).toContainText("11 tokens");
  });
}

test("a refused clipboard shows the link to copy by hand", async ({ playground, page }) => {
  await page.addInitScript(() => {
    navigator.clipboard.writeText = () => Promise.reject(new DOMException("", "NotAllowedError"));
  });
  await playground.open(SHADER);
  await page.getByTestId("share").click();
  await expect(playground.notice).toContainText("refused the clipboard");
  await expect(page.getByRole("textbox", { name: "Text to copy" })).toHaveValue(/#v1=/);
});
