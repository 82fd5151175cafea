// What every browser test uses: the page's parts by name, and a check that nothing went wrong unseen.

import { test as base, expect, type Page } from "@playwright/test";

export const SHADER = "VERT\nDCL IN[0]\nDCL OUT[0], POSITION\n  0: MOV OUT[0], IN[0]\n  1: END\n";

export function plainLink(text: string, settings: Record<string, string> = {}) {
  return `./#${new URLSearchParams({ lang: "tgsi", ...settings, text })}`;
}

export class Playground {
  readonly editor;
  readonly tokens;
  readonly fields;
  readonly problems;
  readonly notice;
  readonly facts;

  constructor(readonly page: Page) {
    this.editor = page.getByTestId("editor").getByRole("textbox", { name: "Source text" });
    this.tokens = page.getByTestId("tokens");
    this.fields = page.getByTestId("fields");
    this.problems = page.getByTestId("problems");
    this.notice = page.getByTestId("notice");
    this.facts = page.getByTestId("facts");
  }

  /** Opens a text by a plain link, or with none the page as it is. */
  async open(text?: string, settings: Record<string, string> = {}) {
    await this.page.goto(text === undefined ? "./" : plainLink(text, settings));
    await expect(this.facts).not.toBeEmpty();
  }

  /** Opens a text as a file, which is quick however long it is. */
  async openFile(text: string | Buffer, name = "text") {
    await this.page.getByTestId("open-file").setInputFiles({ name, mimeType: "", buffer: Buffer.from(text) });
  }

  async replaceText(text: string) {
    await this.editor.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(text);
  }

  /** The lines that the editor has drawn, which for a short text is all of them. */
  async text() {
    return (await this.editor.locator(".cm-line").allTextContents()).join("\n");
  }

  row(text: string | RegExp) {
    return this.tokens.getByRole("option").filter({ hasText: text });
  }

  button(name: string | RegExp) {
    return this.page.getByRole("button", { name, exact: true });
  }
}

export const test = base.extend<{ playground: Playground; expectsErrors: boolean }>({
  expectsErrors: [false, { option: true }],
  playground: async ({ page, baseURL, expectsErrors }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(String(error)));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("request", (request) => {
      if (new URL(request.url()).origin !== new URL(baseURL ?? "").origin) faults.push(request.url());
    });
    await use(new Playground(page));
    if (!expectsErrors) expect(faults).toEqual([]);
  },
});

export { expect };
