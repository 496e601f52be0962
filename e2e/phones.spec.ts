import type { Page } from "@playwright/test";
import { ALLOW_STAND_IN, startPushService } from "@/lib/devices/testing/push-service";
import { systemChromium } from "../scripts/browser.js";
import { button, cards, shell, visit } from "./testing/chat";
import { expect, logIn, test } from "./testing/fixtures";

// The headless shell has no notifications.
test.use({ launchOptions: { executablePath: systemChromium(), args: ["--disable-gpu"] }, channel: "chromium" });

/** Chromium subscribes only with Google's service, so the page is handed the stand-in's subscription instead. */
function subscribeTo(page: Page, given) {
  return page.context().addInitScript(({ endpoint, keys }) => {
    const current = () => {
      const key = localStorage.getItem("subscribed");
      if (!key) return null;
      const bytes = Uint8Array.from(atob(key.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));
      const unsubscribe = async () => localStorage.removeItem("subscribed");
      return { endpoint, options: { applicationServerKey: bytes.buffer }, toJSON: () => ({ keys }), unsubscribe };
    };
    PushManager.prototype.getSubscription = async () => current();
    PushManager.prototype.subscribe = async ({ applicationServerKey }) => {
      localStorage.setItem("subscribed", applicationServerKey);
      return current();
    };
  }, given);
}

/**
 * Hands the service worker a message, as the browser does once it has decrypted one. It waits for the notification,
 * because Chromium forgets one that is still on its way to the screen when it is asked for a list.
 */
async function deliver(page: Page, message) {
  const [worker] = page.context().serviceWorkers();
  await worker.evaluate(() => {
    const show = ServiceWorkerRegistration.prototype.showNotification.bind(self.registration);
    self.isShown = new Promise((resolve) => {
      self.registration.showNotification = (...given) => show(...given).then(resolve);
    });
  });
  const devtools = await page.context().newCDPSession(page);
  const found = new Promise((resolve) => devtools.on("ServiceWorker.workerRegistrationUpdated", resolve));
  await devtools.send("ServiceWorker.enable");
  const [{ registrationId, scopeURL }] = (await found).registrations;
  const data = JSON.stringify(message);
  await devtools.send("ServiceWorker.deliverPushMessage", { origin: new URL(scopeURL).origin, registrationId, data });
  await worker.evaluate(() => self.isShown);
}

const shown = (page: Page) =>
  page.evaluate(async () => (await (await navigator.serviceWorker.ready).getNotifications()).map(({ body }) => body));

let service;
test.beforeEach(async () => {
  service = await startPushService();
});
test.afterEach(() => service.close());

async function turnOn({ page }, admin) {
  await admin.api.call("POST", "/v1/rules", ALLOW_STAND_IN);
  await page.context().grantPermissions(["notifications"]);
  await subscribeTo(page, service.subscription);
  await page.goto("/account");
  await button(page, "Turn on for this device").click();
  await expect(page.getByRole("list", { name: "Devices" })).toContainText("Chrome on LinuxThis device");
}

test("a device is told of a card, a tap opens it, and signing out ends that", async ({ member, admin, model }) => {
  const { page, api } = member;
  await turnOn(member, admin);
  await button(page, /^Send a test/).click();
  await expect(page.getByText(/^Sent\./)).toBeVisible();
  expect(service.bodies()).toEqual(["Notifications work on this device."]);

  model.script(shell("touch x"));
  const { id } = await api.post("/v1/sessions", { title: "Under test" });
  await api.post(`/v1/sessions/${id}/runs`, { input: "Go" });
  await expect.poll(service.bodies).toHaveLength(2);
  await visit(page, id);
  await deliver(page, service.received[1]);
  await expect.poll(() => shown(page)).toEqual(["Your shell call waits for your approval."]);

  // Only a real tap may raise or open a window, so those two are recorded.
  const [worker] = page.context().serviceWorkers();
  const tap = () =>
    worker.evaluate(async () => {
      const [notification] = await self.registration.getNotifications();
      let outcome, handled;
      WindowClient.prototype.focus = async () => (outcome = "raised");
      self.clients.openWindow = async (path) => (outcome = path);
      const waitUntil = (work) => (handled = work);
      self.dispatchEvent(Object.assign(new Event("notificationclick"), { notification, waitUntil }));
      await handled;
      return outcome;
    });
  expect(await tap()).toBe("raised");
  await expect(page).toHaveURL(service.received[1].path);
  await expect(cards(page)).toBeVisible();
  await expect.poll(() => shown(page)).toEqual([]);

  await page.goto("/account");
  await deliver(page, service.received[1]);
  await expect.poll(() => shown(page)).toHaveLength(1);
  expect(await tap()).toBe(service.received[1].path);
  await expect(page).toHaveURL("/account");

  await deliver(page, service.received[0]);
  await expect.poll(() => shown(page)).toEqual(["Notifications work on this device."]);
  await button(page, /^Member/).click();
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await expect(page).toHaveURL("/login");
  expect((await api.get("/v1/devices")).devices).toEqual([]);
  await expect.poll(() => shown(page)).toEqual([]);
  expect(await page.evaluate(() => caches.keys())).toEqual([]);

  await page.goto(service.received[1].path);
  await page.getByLabel("Email").fill(member.email);
  await page.getByLabel("Password").fill(member.password);
  await button(page, "Sign in").click();
  await expect(page).toHaveURL(service.received[1].path);
  await expect(cards(page)).toBeVisible();
});

test("a browser stops ringing for one person when another signs in to it", async ({ member, admin, server }) => {
  const { page } = member;
  await turnOn(member, admin);
  await logIn(page.context(), server.url, admin);
  await page.reload();
  await expect(button(page, "Turn on for this device")).toBeEnabled();
  expect((await member.api.get("/v1/devices")).devices).toEqual([]);

  await button(page, "Turn on for this device").click();
  await button(page, /^Remove Chrome/).click();
  await expect(button(page, "Turn on for this device")).toBeEnabled();
  await expect(page.getByRole("list", { name: "Devices" })).toBeHidden();
});

test("Holdpoint can be installed, even from the sign-in page", async ({ server, page }) => {
  await page.goto(`${server.url}/login`);
  const devtools = await page.context().newCDPSession(page);
  const { errors, data } = await devtools.send("Page.getAppManifest");
  expect(errors).toEqual([]);
  const { installabilityErrors } = await devtools.send("Page.getInstallabilityErrors");
  expect(installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito")).toEqual([]);
  const forApple = await page.locator("link[rel=apple-touch-icon]").getAttribute("href");
  for (const src of [forApple, ...JSON.parse(data).icons.map((icon) => icon.src)])
    expect((await page.request.get(server.url + src)).headers()["content-type"]).toBe("image/png");
});

test("the account page says why a device cannot be notified", async ({ signIn }) => {
  const { page } = await signIn("member", "Member", { userAgent: "Mozilla/5.0 (iPhone; like Mac OS X) Safari/604.1" });
  // Each step adds an obstacle that is named ahead of the last.
  for (const [obstruct, words] of [
    [() => Object.defineProperty(Notification, "permission", { value: "denied" }), "are blocked"],
    [() => delete window.PushManager, "Add to Home Screen"],
    [() => Object.defineProperty(window, "isSecureContext", { value: false }), "only over HTTPS"],
  ]) {
    await page.addInitScript(obstruct);
    await page.goto("/account");
    await expect(page.getByText(words)).toBeVisible();
    await expect(button(page, "Turn on for this device")).toBeHidden();
  }
});
