// Moves a built site's files into a folder named by their hash, so that no cache can mix two releases,
// and writes the few that stay outside: the pages and the service worker.

import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

/** Each page and its binary. They share index.html's markup. */
const PAGES = { "index.html": "page", "learn.html": "learn" };

const dist = process.argv[2] ?? "dist";
const isFile = (/** @type {string} */ path) => statSync(`${dist}/${path}`).isFile();
const files = readdirSync(dist, { recursive: true, encoding: "utf8" }).filter(isFile).sort();
const hash = createHash("sha256");
for (const path of files) hash.update(`${path}\0`).update(readFileSync(`${dist}/${path}`));
const release = hash.digest("hex").slice(0, 10);

const assets = readdirSync(dist).filter((name) => name !== "index.html");
mkdirSync(`${dist}/${release}`);
for (const name of assets) renameSync(`${dist}/${name}`, `${dist}/${release}/${name}`);

const markup = readFileSync(`${dist}/index.html`, "utf8").replaceAll("{release}", release);
for (const [page, binary] of Object.entries(PAGES)) {
  writeFileSync(`${dist}/${page}`, markup.replaceAll("{binary}", binary));
}

// LLVM's headers are large and seldom wanted: they are kept once they have been used.
const kept = files.filter((path) => path !== "index.html" && !path.startsWith("include/"));
const manifest = { release, pages: Object.keys(PAGES), files: kept.map((path) => `${release}/${path}`) };
await build({
  entryPoints: ["web/js/offline/sw.ts"],
  outdir: dist,
  minify: true,
  define: { MANIFEST: JSON.stringify(manifest) },
});
