// It only shows notifications. With no fetch handler, no page or answer can end up in a cache that outlasts a login.

self.addEventListener("install", () => self.skipWaiting());
// A window can be sent to a card only by the worker that controls it.
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));

self.addEventListener("push", (event) => event.waitUntil(show(event.data.json())));

self.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(openPage(event.notification.data.path));
});

async function windowsAt(path) {
  const { pathname } = new URL(path, self.location.origin);
  const windows = await self.clients.matchAll({ type: "window" });
  return windows.filter(({ url }) => new URL(url).pathname === pathname);
}

/** Browsers end a subscription whose pushes show nothing, so one for the page in front is only made silent. */
async function show({ title, body, path, tag }) {
  const isWatched = tag !== "test" && (await windowsAt(path)).some(({ focused }) => focused);
  await self.registration.showNotification(title, {
    body,
    tag,
    renotify: !isWatched,
    silent: isWatched || null,
    icon: "/icons/192.png",
    badge: "/icons/badge.png",
    data: { path },
  });
}

/** A window on another page is left alone, since it may hold a form that is half filled in. */
async function openPage(path) {
  const [open] = await windowsAt(path);
  if (open) await Promise.all([open.focus(), open.navigate(path)]);
  else await self.clients.openWindow(path);
}
