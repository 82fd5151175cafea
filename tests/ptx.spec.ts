// PTX on the page: fields, fixes, tabs, and the emitter.

import { expect, test } from "./playground";

const MODULE = `.version 7.0
.target sm_80
.address_size 64
.visible .entry count(.param .u64 data)
{
.reg .b32 %r<2>;
.reg .b64 %rd<2>;
.reg .pred %p;
.shared .u32 tile[16];
ld.param.u64 %rd1, [data];
again:
ld.shared.u32 %r1, [tile];
setp.ne.u32 %p, %r1, 0;
@%p bra again;
ret;
}
`;

test("a bare line is explained, with the defaults that apply", async ({ playground }) => {
  await playground.open("add.sat.f32 %f1, %f2, %f3;", { lang: "ptx" });
  await playground.row("add.sat.f32").click();
  await expect(playground.fields).toContainText("clamps the result");
  await expect(playground.fields).toContainText("by default: rounds to the nearest value");
  await expect(playground.fields).toContainText("add{.rnd}{.ftz}{.sat}.f32 d, a, b");
});

test("a fix converts an operand that is too narrow", async ({ playground }) => {
  await playground.open(MODULE.replace("ret;", "add.s64 %rd1, %rd1, %r1;"), { lang: "ptx" });
  await expect(playground.problems).toContainText("needs 64 bits");
  await playground.problems.getByRole("button", { name: /convert it with/ }).click();
  await expect(playground.row("cvt.s64.s32")).toBeVisible();
  await expect(playground.problems).not.toContainText("needs 64 bits");
});

test("the tabs list the kernels and draw the loop", async ({ playground, page }) => {
  await playground.open(MODULE, { lang: "ptx" });
  await playground.button("Kernels").click();
  await expect(page.getByRole("row", { name: /count/ })).toContainText("64 bytes");
  await playground.button("Control flow").click();
  await expect(page.getByText("has 3 basic blocks")).toBeVisible();
});

test("emitter steps show the stack after each line, and their module", async ({ playground, page }) => {
  await playground.open("kernel k\npush %tid.x\npush 4\nop setp.lt\ndrop\n", { lang: "ptx" });
  await expect(playground.row("op setp.lt")).toContainText("[%pred_0: pred]");
  await playground.button("Module").click();
  await expect(page.getByText("setp.lt.u32 %pred_0, %u32_0, 4;")).toBeVisible();
});
