// Keeps the site working offline. A release's files lie in a folder of their own and never change, so they come
// from the cache; a page comes from the network where it can, and names the release that it belongs to.

declare const MANIFEST: { release: string; pages: string[]; files: string[] };

const worker = self as unknown as ServiceWorkerGlobalScope;
const { release, pages, files } = MANIFEST;
const root = worker.registration.scope;
const cachePrefix = `opscope ${root} `;
const cacheName = cachePrefix + release;

/** How long a page may take to come before the cached one is shown. */
const PATIENCE_MS = 3000;

worker.addEventListener("install", (event) => event.waitUntil(install()));
worker.addEventListener("activate", (event) => event.waitUntil(activate()));
worker.addEventListener("fetch", (event) => {
  if (event.request.method !== "GET" || !event.request.url.startsWith(root)) return;
  const path = event.request.url.slice(root.length).split(/[?#]/)[0] || "index.html";
  event.respondWith(pages.includes(path) ? page(event.request, path) : file(event.request, path));
});

async function install(): Promise<void> {
  const cache = await caches.open(cacheName);
  await cache.addAll(files);
  for (const path of pages) {
    const response = await fetch(path, { cache: "no-cache" });
    const markup = await response.text();
    if (!markup.includes(release)) throw new Error(`${path} is of another release`);
    // Some hosts redirect away from ".html", and a redirected response cannot answer a navigation.
    await cache.put(path, new Response(markup, { headers: response.headers }));
  }
  await worker.skipWaiting();
}

/** The release before this one stays, for tabs that are still open on it. */
async function activate(): Promise<void> {
  const others = (await caches.keys()).filter((name) => name.startsWith(cachePrefix) && name !== cacheName);
  await Promise.all(others.slice(0, -1).map((name) => caches.delete(name)));
  await worker.clients.claim();
}

async function page(request: Request, path: string): Promise<Response> {
  const fresh = fetch(request, { cache: "no-cache" });
  const kept = await caches.match(path, { cacheName });
  if (!kept) return fresh;
  const late = new Promise<Response>((resolve) => setTimeout(resolve, PATIENCE_MS, kept));
  return Promise.race([late, fresh.then((response) => (response.status < 500 ? response : kept)).catch(() => kept)]);
}

async function file(request: Request, path: string): Promise<Response> {
  const kept = await caches.match(request, { ignoreVary: true });
  if (kept) return kept;
  const response = await fetch(request);
  if (response.ok && path.startsWith(`${release}/`)) {
    const copy = response.clone();
    // A full cache must not fail the request.
    caches.open(cacheName).then((cache) => cache.put(request, copy).catch(() => {}));
  }
  return response;
}
