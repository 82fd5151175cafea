// A frozen sample of each kind of link and saved state. They must open in every release: add to them, and change none.

import { expect, test } from "./run-view";

const WITH_FILES =
  "v1=eNodzDEKwzAUA9CrCM2hQ-nk0CGXCB28OPGPYzCfgn-hYHz3uB3Fk9RYgiY6WtiKJFFOrGKWNVW6xnewc-h2s8g-0eRrI2bdyycKPMMAT69RDrzgsMzj4MhF_uufjvpeQq1Y0JDVsOKJx31GZ-8XQbQnlg";
const WITH_RUN =
  "v1=eNqrVspJzEtXslIqSS_OVNJRKk4tKcnMSy9WsqpWKstMLQfKFJXmASWApF5xZlUqUMDQDMp3C3J013P29wsOiTaIBSKgXFpOfmJJMQ55vQqgCgM9I1zSlSBpXJJVIJtxSZaDJWt1lEpSK0qAbJCCmDwXZx8F_1CQGh0FZ38f_yCIEJLGmDxf_zAkNUgSrn4uSrUAyCBTjg";
const EXERCISE = "v1=eNqrVspJzEtXslIqSS_OVNJRKk4tKcnMSy9WsqpWSq1ILUrOLE4FyqakJuenpCrV6iiVpFaUAAXCXINCYvJc_VyUagEAvBY6";

test("a released link opens with its files, embedded too", async ({ playground, page }) => {
  for (const query of ["", "?embed"]) {
    await page.goto(`./${query}#${WITH_FILES}`);
    await expect(playground.fields).toContainText("42");
    expect(await playground.text()).toBe('include "a.td"\ndef X : A;');
  }
});

test("a released link runs with its inputs", async ({ view, page }) => {
  await page.goto(`./#${WITH_RUN}`);
  await expect.poll(() => view.pixel(0.5, 0.5)).toEqual([51, 0, 255, 255]);
});

test("a released plain link opens", async ({ playground, page }) => {
  await page.goto("./#lang=tgsi&dialect=mesa-11&text=FRAG%0A%20END");
  await expect(page.getByRole("combobox", { name: "Dialect" })).toHaveValue("mesa-11");
  expect(await playground.text()).toBe("FRAG\n END");
});

test("released exercises and lessons open with their progress", async ({ playground: { page } }) => {
  await page.addInitScript(() => {
    for (const name of ["72bd51b487a065d5", "02-header"]) localStorage.setItem(`opscope.solved.${name}`, "1");
  });
  await page.goto(`learn.html#${EXERCISE}`);
  await expect(page.getByRole("group", { name: "Decode the words" })).toContainText("Solved");
  await page.goto("learn.html");
  await expect(page.getByRole("listitem").filter({ has: page.getByLabel("solved") })).toHaveText(["The header✓"]);
});

test("the last keystrokes that a released page rescued open", async ({ playground, page }) => {
  await page.addInitScript(() => {
    const draft = '{"id":"1-1","lang":"ptx","settings":{},"preview":"x","saved":1,"edited":true}';
    const entries = { "draft:1-1": draft, "text:1-1": "ret;", "files:1-1": "{}" };
    localStorage.setItem("opscope.unsaved.1-1", JSON.stringify(Object.entries(entries)));
  });
  await playground.open();
  await expect(playground.button("PTX")).toHaveAttribute("aria-pressed", "true");
  expect(await playground.text()).toBe("ret;");
});

test("text saved in the released format opens", async ({ playground, page }) => {
  await page.goto("../package.json");
  await page.evaluate(async () => {
    const entries = {
      "draft:1-1": '{"id":"1-1","lang":"tgsi","settings":{"dialect":"virgl"},"preview":"x","saved":1,"edited":true}',
      "text:1-1": "FRAG\nEND",
      "files:1-1": "{}",
    };
    const opening = indexedDB.open("keyval-store");
    opening.onupgradeneeded = () => {
      const store = opening.result.createObjectStore("keyval");
      for (const [key, value] of Object.entries(entries)) store.put(value, key);
    };
    await new Promise((resolve) => opening.addEventListener("success", resolve));
  });
  await playground.open();
  expect(await playground.text()).toBe("FRAG\nEND");
  await expect(page.getByRole("combobox", { name: "Dialect" })).toHaveValue("virgl");
});
