// Offline use and new releases, on a copy of dist/ behind a server that the test can stop.

import { execFileSync } from "node:child_process";
import { appendFileSync, cpSync, readdirSync, rmSync } from "node:fs";
import type { Page } from "@playwright/test";
import { context } from "esbuild";
import { expect, SHADER, test } from "./playground";

test.use({ expectsErrors: true, serviceWorkers: "allow" });

const releaseIn = (folder: string) => readdirSync(folder).filter((name) => !name.includes("."))[0];

async function serve(servedir: string) {
  const server = await context({});
  const { port } = await server.serve({ servedir, host: "127.0.0.1", port: 0 });
  return { url: `http://127.0.0.1:${port}/`, stop: () => server.dispose() };
}

/** Replaces the site by a release with one more sentence in it. */
function deployAnother(site: string) {
  rmSync(site, { recursive: true });
  cpSync(`dist/${releaseIn("dist")}`, site, { recursive: true });
  cpSync("index.html", `${site}/index.html`);
  appendFileSync(`${site}/lessons/index.md`, "\nThis is the new release.\n");
  execFileSync("node", ["scripts/seal-release.mjs", site]);
}

async function untilKept(page: Page, release: string) {
  const isKept = async (name: string) => {
    const { installing, waiting, active } = await navigator.serviceWorker.ready;
    const isSettled = !installing && !waiting && active?.state === "activated";
    return isSettled && (await caches.keys()).some((cache) => cache.endsWith(name));
  };
  await expect.poll(() => page.evaluate(isKept, release), { timeout: 40_000 }).toBe(true);
}

test("after one visit, all of it works offline", async ({ playground, page }) => {
  const server = await serve("dist");
  await page.goto(server.url);
  await playground.replaceText(SHADER);
  await untilKept(page, releaseIn("dist"));
  await server.stop();

  await page.reload();
  await expect(playground.facts).toContainText("11 tokens");
  await playground.button("PTX").click();
  await expect(playground.row(/ld/).first()).toBeVisible();
  await page.getByRole("link", { name: "Learn" }).click();
  await page.getByRole("link", { name: "The header" }).click();
  await expect(playground.facts).toContainText("4 tokens");
});

test("a new release replaces the old, and an open tab keeps to its own", async ({
  playground,
  page,
  context,
}, info) => {
  const site = info.outputPath("site");
  cpSync("dist", site, { recursive: true });
  const [server, old] = [await serve(site), releaseIn(site)];
  await page.goto(server.url);
  await untilKept(page, old);

  deployAnother(site);
  const [fresh, requested] = [await context.newPage(), [] as string[]];
  fresh.on("request", (request) => requested.push(request.url()));
  await fresh.goto(`${server.url}learn.html`);
  await expect(fresh.getByText("This is the new release.")).toBeVisible();
  await untilKept(fresh, releaseIn(site));
  await server.stop();
  await fresh.reload();
  await expect(fresh.getByText("This is the new release.")).toBeVisible();
  expect(requested.filter((url) => url.includes(old))).toEqual([]);

  await playground.button("Vector ABI").click();
  await expect(playground.row(/_ZGV/).first()).toBeVisible();
});
