import { and, desc, eq, ne } from "drizzle-orm";
import { db, onlyRow } from "@/db/client";
import { logins } from "@/db/schema/accounts";
import { devices } from "@/db/schema/devices";
import { type Tx, transaction } from "@/db/transaction";
import { loginTokenOf } from "@/lib/accounts/logins";
import { lockAccounts } from "@/lib/accounts/users";
import { audit } from "@/lib/audit/audit";
import { codeOf } from "@/lib/base/plain-error";
import { vapidDetails } from "@/lib/devices/keys";
import { TEST_PUSH } from "@/lib/devices/message";
import { admitPushService, type DeviceRow, sendPush } from "@/lib/devices/send";
import type { Actor } from "@/lib/protocol/common";
import {
  type Device,
  type DeviceList,
  MAX_DEVICES,
  type NewDeviceBody,
  type RecognisedDevice,
} from "@/lib/protocol/devices";
import { AppError, notFound } from "@/lib/protocol/errors";
import { HostRefused } from "@/lib/sandbox/host-guard";
import { bearerTokenOf } from "./authenticate";

export async function listDevices(actor: Actor): Promise<DeviceList> {
  const rows = await db().select().from(devices).where(eq(devices.userId, actor.id)).orderBy(desc(devices.createdAt));
  return { devices: rows.map(toDevice), public_key: vapidDetails().publicKey };
}

/** Adding the same subscription again changes nothing but its name and keys. */
export async function addDevice(actor: Actor, headers: Headers, body: NewDeviceBody): Promise<Device> {
  const token = requireLoginToken(headers);
  const { name, endpoint, keys } = body;
  await checkKeys(keys);
  await admitPushService(actor.id, new URL(endpoint)).catch((error: unknown) => {
    if (error instanceof HostRefused) throw new AppError("validation", error.message);
    // A name that cannot be looked up now is checked again for each message.
    if (!["ENOTFOUND", "EAI_AGAIN"].includes(codeOf(error) ?? "")) throw error;
  });
  return transaction(async (tx) => {
    await lockAccounts(tx);
    const known = await bindToLogin(tx, actor, token, endpoint, { name, keys });
    if (known) return toDevice(known);
    if ((await tx.$count(devices, eq(devices.userId, actor.id))) >= MAX_DEVICES)
      throw new AppError("conflict", `You have ${MAX_DEVICES} devices, which is the most. Remove one first.`);
    const values = { ...body, userId: actor.id, loginId: await holdLogin(tx, token) };
    const device = onlyRow(await tx.insert(devices).values(values).returning());
    record(tx, actor, "device.added", device);
    return toDevice(device);
  });
}

/** A browser that holds a subscription asks this as it opens Holdpoint, since its login may be a new one or another person's. */
export async function recogniseDevice(actor: Actor, headers: Headers, endpoint: string): Promise<RecognisedDevice> {
  const token = requireLoginToken(headers);
  const device = await transaction((tx) => bindToLogin(tx, actor, token, endpoint));
  return { device: device ? toDevice(device) : null, public_key: vapidDetails().publicKey };
}

export function removeDevice(actor: Actor, id: string): Promise<void> {
  return transaction(async (tx) => {
    const [device] = await tx
      .delete(devices)
      .where(and(eq(devices.id, id), eq(devices.userId, actor.id)))
      .returning();
    if (!device) throw notFound("device");
    record(tx, actor, "device.removed", device);
  });
}

/** Sent at once and not retried, because the person is waiting to see what happens. */
export async function testDevice(actor: Actor, id: string): Promise<void> {
  const [device] = await db()
    .select()
    .from(devices)
    .where(and(eq(devices.id, id), eq(devices.userId, actor.id)));
  if (!device) throw notFound("device");
  const { delivered, outcome, gone } = await sendPush(device, TEST_PUSH);
  if (gone)
    throw new AppError("conflict", `${device.name} has ended its subscription. Turn notifications on there again.`);
  if (!delivered) throw new AppError("upstream", `The test was not sent. ${outcome.replace(/\.?$/, ".")}`);
}

/** Signing out is what ends a device, so one made with a token would never end. */
function requireLoginToken(headers: Headers): string {
  const token = bearerTokenOf(headers) === null && loginTokenOf(headers);
  if (!token) throw new AppError("forbidden", "Notifications can be turned on only in the browser.");
  return token;
}

/** Keeps the login from ending until the transaction does, so that a sign-out finds the device. */
async function holdLogin(tx: Tx, token: string): Promise<string> {
  const [login] = await tx.select({ id: logins.id }).from(logins).where(eq(logins.token, token)).for("key share");
  if (!login) throw new AppError("unauthorized", "You have been signed out.");
  return login.id;
}

/** Gives the caller's device with this subscription. If it was someone else's, that person has left the browser. */
async function bindToLogin(
  tx: Tx,
  actor: Actor,
  token: string,
  endpoint: string,
  changes: Partial<DeviceRow> = {},
): Promise<DeviceRow | undefined> {
  const loginId = await holdLogin(tx, token);
  await tx.delete(devices).where(and(eq(devices.endpoint, endpoint), ne(devices.userId, actor.id)));
  const [device] = await tx
    .update(devices)
    .set({ ...changes, loginId })
    .where(and(eq(devices.endpoint, endpoint), eq(devices.userId, actor.id)))
    .returning();
  return device;
}

async function checkKeys({ p256dh, auth }: NewDeviceBody["keys"]): Promise<void> {
  const { encrypt } = await import("@/lib/devices/web-push");
  try {
    encrypt(p256dh, auth, "", "aes128gcm");
  } catch {
    throw new AppError("validation", "keys: must be the keys of a browser's push subscription");
  }
}

function record(tx: Tx, actor: Actor, action: string, device: DeviceRow): void {
  const { id, name, service } = toDevice(device);
  audit(tx, { actor, action, details: { device_id: id, name, service } });
}

function toDevice({ id, name, endpoint, problem, createdAt }: DeviceRow): Device {
  return { id, name, service: new URL(endpoint).host, problem, created_at: createdAt.toISOString() };
}
