// Starts the worker binary that the page named. Only a reported error reaches the page; a rejected promise does not.

self.addEventListener("unhandledrejection", (event) => reportError(event.reason));

const binary = `./${self.name}.js`;

import(binary).then((module: { default: () => Promise<unknown> }) => module.default());
