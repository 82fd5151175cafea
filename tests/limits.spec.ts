// Past a limit the page refuses by name, before the browser's stack or memory ends.

import { deflateSync } from "node:zlib";
import { SHADER } from "./playground";
import { example, expect, test } from "./run-view";

const DEEP = 100_000;
const kernel = (body: string) => `.version 8.0\n.target sm_80\n.address_size 64\n.entry k() {\n${body}\n}`;

const REFUSED: [what: string, lang: string, text: string, says: RegExp][] = [
  ["TGSI's blocks", "tgsi", `FRAG\n${"BGNLOOP\n".repeat(DEEP)}END`, /BGNLOOP/],
  ["TGSI's registers", "tgsi", "FRAG\nDCL TEMP[0..4000000000]\nEND", /error/],
  ["PTX's blocks", "ptx", kernel("{".repeat(DEEP)), /256/],
  ["PTX's constants", "ptx", kernel(`.reg .b32 r;\nmov.b32 r, ${"(".repeat(DEEP)}1;`), /100/],
  ["PTX's initialisers", "ptx", `${kernel("ret;")}\n.global .b8 a[1] = ${"{".repeat(DEEP)};`, /error/],
  ["TableGen's brackets", "tablegen", `defvar a = ${"[".repeat(DEEP)};`, /200/],
  ["TableGen's ranges", "tablegen", "foreach i = 0...2000000000 in def X#i;", /limit/],
  ["a vector name", "vfabi", `_ZGVbN4${"v".repeat(5000)}_f`, /1,?024/],
];

for (const [what, lang, text, says] of REFUSED) {
  test(`too much of ${what} is a problem with a place`, async ({ playground }) => {
    await playground.open("", { lang });
    await playground.openFile(text);
    await expect(playground.problems).toContainText(says);
    await expect(playground.problems.locator(".place").first()).toHaveText(/^\d+:\d+$/);
  });
}

test("a link that inflates too far is refused, and the text stays", async ({ playground, page }) => {
  await playground.open(SHADER);
  await page.goto(`./#v1=${deflateSync(JSON.stringify({ text: " ".repeat(40 << 20) })).toString("base64url")}`);
  await expect(playground.notice).toContainText("32 MiB");
  expect(await playground.text()).toBe(SHADER);
});

for (const [name, value] of Object.entries({ grid: "65535 65535 65535", block: "2048", "arg2.count": "4000000000" })) {
  test(`a launch with ${name} = ${value} is refused`, async ({ view }) => {
    await view.open(example("ptx/saxpy.ptx"), { [name]: value });
    await expect(view.result).toContainText(/limit|at most|1 to 1024/);
  });
}
