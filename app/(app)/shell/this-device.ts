import useSWR from "swr";
import { api } from "@/app/ui/api";
import type { Device } from "@/lib/protocol/devices";

export type Obstacle = "insecure" | "not_installed" | "unsupported" | "refused" | "no_worker";

interface ThisDevice {
  /** Why this browser cannot get notifications. */
  obstacle: Obstacle | null;
  /** Null while they are off. */
  device: Device | null;
}

/** In the order to try them, since most browsers also give the names of those that they descend from. */
const BROWSERS = { Edge: /Edg/, Opera: /OPR/, Firefox: /Firefox|FxiOS/, Chrome: /Chrome|CriOS/, Safari: /Safari/ };
const SYSTEMS = {
  iPhone: /iPhone/,
  iPad: /iPad/,
  Android: /Android/,
  Windows: /Windows/,
  Mac: /Mac/,
  ChromeOS: /CrOS/,
  Linux: /Linux/,
};

const firstMatch = (names: Record<string, RegExp>): string | undefined =>
  Object.entries(names).find(([, pattern]) => pattern.test(navigator.userAgent))?.[0];

function systemName(): string | undefined {
  const system = firstMatch(SYSTEMS);
  // An iPad calls itself a Mac.
  return system === "Mac" && navigator.maxTouchPoints > 1 ? "iPad" : system;
}

function findObstacle(): Obstacle | null {
  if (!isSecureContext) return "insecure";
  if ("serviceWorker" in navigator && "PushManager" in window && "Notification" in window)
    return Notification.permission === "denied" ? "refused" : null;
  const isInstalled = matchMedia("(display-mode: standalone)").matches;
  return ["iPhone", "iPad"].includes(systemName() ?? "") && !isInstalled ? "not_installed" : "unsupported";
}

async function registerWorker(): Promise<ServiceWorkerRegistration> {
  const { serviceWorker } = navigator;
  if (!(await serviceWorker.getRegistration())) await serviceWorker.register("/service-worker.js");
  return serviceWorker.ready;
}

/** Any tab ends a subscription that the server does not know, and a new one is that for a moment. */
async function inTurn<T>(work: () => Promise<T>): Promise<T> {
  return await navigator.locks.request("holdpoint:device", work);
}

function isMadeFor({ options }: PushSubscription, publicKey: string): boolean {
  const key = String.fromCharCode(...new Uint8Array(options.applicationServerKey ?? new ArrayBuffer(0)));
  return key === atob(publicKey.replaceAll("-", "+").replaceAll("_", "/"));
}

async function subscribe({ pushManager }: ServiceWorkerRegistration, publicKey: string): Promise<Device> {
  const subscription = await pushManager
    .subscribe({ userVisibleOnly: true, applicationServerKey: publicKey })
    .catch(() => {
      throw new Error(
        "This browser could not sign up with its push service. A private window, a firewall or the browser's settings can block that.",
      );
    });
  const { p256dh = "", auth = "" } = subscription.toJSON().keys ?? {};
  const name = [firstMatch(BROWSERS), systemName()].filter(Boolean).join(" on ") || "A browser";
  return api("POST /v1/devices", { body: { name, endpoint: subscription.endpoint, keys: { p256dh, auth } } });
}

/** Brings the browser's subscription and the server's list into line. */
async function findDevice(registration: ServiceWorkerRegistration): Promise<Device | null> {
  const subscription = await registration.pushManager.getSubscription();
  if (!subscription) return null;
  const { endpoint } = subscription;
  const { device, public_key } = await api("POST /v1/devices/recognise", { body: { endpoint } });
  if (device && isMadeFor(subscription, public_key)) return device;
  await unsubscribe();
  if (!device) return null;
  // The server has a new secret file, and so a new key.
  await api("DELETE /v1/devices/:id", { params: { id: device.id } });
  return subscribe(registration, public_key);
}

async function inspect(): Promise<ThisDevice> {
  const obstacle = findObstacle();
  if (obstacle) return { obstacle, device: null };
  const registration = await registerWorker().catch(() => null);
  if (!registration) return { obstacle: "no_worker", device: null };
  return { obstacle: null, device: await inTurn(() => findDevice(registration)) };
}

/** Undefined until the browser and the server have answered. */
export function useThisDevice(): Partial<ThisDevice> & { reload(): Promise<unknown> } {
  const { data, mutate } = useSWR("this device", inspect, { revalidateIfStale: false });
  return { ...data, reload: () => mutate() };
}

/** Call it straight from a click: Safari asks for permission only then. */
export async function turnOnDevice(publicKey: string): Promise<void> {
  const permission = await Notification.requestPermission();
  if (permission === "default")
    throw new Error("The browser did not get your permission. Try again, and choose Allow.");
  if (permission === "granted") await inTurn(async () => subscribe(await registerWorker(), publicKey));
}

/** Also clears what is on show, which the next person at this browser should not see. */
export async function unsubscribe(): Promise<void> {
  const registration = await navigator.serviceWorker?.getRegistration();
  await (await registration?.pushManager?.getSubscription())?.unsubscribe();
  for (const notification of (await registration?.getNotifications?.()) ?? []) notification.close();
}
