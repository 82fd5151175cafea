// Starts the page. It is a file rather than an inline script so that the Content-Security-Policy can forbid those.

const page = "./page.js";

import(page)
  .then((module: { default: () => Promise<unknown> }) => module.default())
  .catch((error: unknown) => {
    const status = document.getElementById("loading");
    if (status) status.textContent = "opscope could not be loaded. Check your connection, then reload.";
    throw error;
  });
