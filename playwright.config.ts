import { defineConfig } from "@playwright/test";

// package.json pins Playwright: later versions send Firefox ESR a command that it does not know.

const port = Number(process.env.PORT ?? 8123);

export default defineConfig({
  outputDir: "target/playwright",
  reporter: "list",
  forbidOnly: !!process.env.CI,
  workers: 2,
  timeout: 90_000,
  expect: { timeout: 15_000 },
  use: {
    // Under a sub-path, so that every test also shows that dist/ works under any base path.
    baseURL: `http://127.0.0.1:${port}/dist/`,
    viewport: { width: 1440, height: 900 },
    // It would download the whole release for every test.
    serviceWorkers: "block",
    launchOptions: { executablePath: process.env.CHROMIUM || undefined },
  },
  webServer: {
    command: `node scripts/serve.mjs . ${port}`,
    url: `http://127.0.0.1:${port}/package.json`,
  },
  projects: [
    { name: "tests", testDir: "tests" },
    { name: "bench", testDir: "bench/page", workers: 1 },
  ],
});
