// Shows Web Push messages while no tab is open. It caches nothing and handles no requests: a page that was
// kept could show what its reader may no longer see.

self.addEventListener("install", () => self.skipWaiting());

self.addEventListener("push", (event) => {
  const { title, body, path, tag } = event.data.json();
  event.waitUntil(
    self.registration.showNotification(title, { body, tag, icon: "/icon-192.png", data: { path } }),
  );
});

// A tab that is elsewhere stays as it is, since it may hold a draft.
self.addEventListener("notificationclick", (event) => {
  event.notification.close();
  const url = self.location.origin + event.notification.data.path;
  event.waitUntil(
    self.clients
      .matchAll({ type: "window", includeUncontrolled: true })
      .then((tabs) => tabs.find((tab) => tab.url === url)?.focus() ?? self.clients.openWindow(url)),
  );
});
