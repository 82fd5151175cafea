// Serves a folder on this machine only: serve.mjs FOLDER PORT. Unlike esbuild's command, it outlives a closed stdin.

import { context } from "esbuild";

const [servedir, port] = process.argv.slice(2);
await (await context({})).serve({ servedir, host: "127.0.0.1", port: Number(port) });
console.log(`Serving ${servedir} at http://127.0.0.1:${port}/`);
