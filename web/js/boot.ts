// Starts a page. It is a file rather than an inline script so that the Content-Security-Policy can forbid those.

/** The download for offline use waits until the page has what it needs. */
const OFFLINE_DELAY_MS = 3000;

const binary = `./${document.body.dataset.binary}.js`;

import(binary)
  .then((module: { default: () => Promise<unknown> }) => module.default())
  .then(() => setTimeout(keepOffline, OFFLINE_DELAY_MS))
  .catch((error: unknown) => {
    const status = document.getElementById("loading");
    if (status) status.textContent = "opscope could not be loaded. Check your connection, then reload.";
    throw error;
  });

/** Where service workers are missing or forbidden, the page still works online. */
function keepOffline(): void {
  if (window === window.top) navigator.serviceWorker?.register("sw.js").catch(() => {});
}
