import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import type { LookupFunction } from "node:net";
import { eq } from "drizzle-orm";
import { db } from "@/db/client";
import { devices } from "@/db/schema/devices";
import { hostOf } from "@/lib/base/network/address";
import { addressed, openForHttp } from "@/lib/base/network/sockets";
import { reservations } from "@/lib/connections/reservations";
import { type Attempt, attemptNext, tryRequest } from "@/lib/deliveries/queue";
import { mayReachPrivate } from "@/lib/policy/hosts";
import { unboundContext } from "@/lib/policy/unbound-context";
import { rulesInForce } from "@/lib/rules/rules";
import { HostGuard, HostRefused } from "@/lib/sandbox/host-guard";
import { vapidDetails } from "./keys";
import { type Push, pushFor } from "./message";

/** A push service's answers for a subscription that has ended. */
const GONE = [404, 410];

export type DeviceRow = typeof devices.$inferSelect;
type PushAttempt = Attempt & { gone?: boolean };

/** Makes one attempt at the device's oldest due delivery. False when there is none. */
export async function deliverToDevice(id: string, stop: AbortSignal): Promise<boolean> {
  return attemptNext({ kind: "device", id }, stop, async (delivery) => {
    const [device] = await db().select().from(devices).where(eq(devices.id, id));
    const push = device && (await pushFor(device.userId, delivery));
    return push ? sendPush(device, push, stop) : { delivered: false, outcome: "No longer needed", final: true };
  });
}

/** One attempt, whose outcome is noted on the device. A device whose subscription has ended is removed. */
export async function sendPush(device: DeviceRow, push: Push, stop?: AbortSignal): Promise<PushAttempt> {
  const attempt: PushAttempt = await tryRequest((signal) => post(device, push, signal).catch(asRefusal), stop);
  const problem = attempt.delivered ? null : attempt.outcome;
  const isThis = eq(devices.id, device.id);
  if (attempt.gone) await db().delete(devices).where(isThis);
  else if (problem !== device.problem && !stop?.aborted) await db().update(devices).set({ problem }).where(isThis);
  return attempt;
}

function asRefusal(error: unknown): Attempt {
  if (error instanceof HostRefused) return { delivered: false, outcome: error.message, final: true };
  throw error;
}

/**
 * Any member can give an address, so it is guarded as their agent's requests are. Turning notifications on stands for
 * approving the host. Throws HostRefused.
 */
export async function admitPushService(userId: string, url: URL): Promise<LookupFunction | undefined> {
  const host = hostOf(url);
  const policy = unboundContext(await rulesInForce(db(), { userId, sessionId: null }));
  const lookup = await new HostGuard(async () => policy, [host], undefined, reservations).admit(url);
  if (url.protocol === "https:" || mayReachPrivate(host, policy)) return lookup;
  throw new HostRefused(`The push service at ${host} must use HTTPS.`);
}

/** The library encrypts and signs. Its own sending would go round the guard and the company's proxy. */
async function post(device: DeviceRow, { message, seconds, urgent }: Push, signal: AbortSignal): Promise<PushAttempt> {
  const url = new URL(device.endpoint);
  const { generateRequestDetails } = await import("./web-push");
  const { method, headers, body } = generateRequestDetails(device, JSON.stringify(message), {
    vapidDetails: vapidDetails(),
    TTL: seconds,
    urgency: urgent ? "high" : "normal",
  });
  const socket = await openForHttp(url, { lookup: await admitPushService(device.userId, url), signal });
  const target = addressed(url, { ...headers, host: url.host, "user-agent": "Holdpoint" });
  // Giving up raises a last error, after `once` has stopped listening.
  const sending = request({ createConnection: () => socket, method, ...target, signal }).on("error", () => {});
  try {
    const [{ statusCode = 0 }] = (await once(sending.end(body), "response")) as [IncomingMessage];
    return {
      delivered: statusCode < 300,
      outcome: `The push service answered HTTP ${statusCode}`,
      final: statusCode < 500 && statusCode !== 429,
      gone: GONE.includes(statusCode),
    };
  } finally {
    sending.destroy();
  }
}
