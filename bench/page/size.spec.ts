// The size and time of a first visit.

import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "../../tests/playground";

test("first load", async ({ playground, context, baseURL }) => {
  const paths = new Set<string>();
  context.on("request", (request) => paths.add(request.url().slice(baseURL?.length).split("?")[0] || "index.html"));
  const start = Date.now();
  await playground.open();
  await expect(playground.fields).not.toBeEmpty();
  const elapsed = Date.now() - start;
  const sizes = [...paths].map((path) => [path, gzipSync(readFileSync(`dist/${path}`), { level: 9 }).length] as const);
  console.log(sizes.map(([path, size]) => `  ${path}: ${size}`).join("\n"));
  console.log(`first load: ${sizes.reduce((sum, [, size]) => sum + size, 0)} bytes gzipped, ${elapsed} ms`);
});
