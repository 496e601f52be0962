import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readdir, utimes, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { eq } from "drizzle-orm";
import { beforeAll, expect, test } from "vitest";
import { db } from "@/db/client";
import { users } from "@/db/schema/accounts";
import { events, runs, sessions } from "@/db/schema/sessions";
import { deliveries, webhooks } from "@/db/schema/webhooks";
import { workspaces } from "@/db/schema/workspaces";
import { useTestDatabase } from "@/db/testing/database";
import { transaction } from "@/db/transaction";
import { createPerson } from "@/lib/accounts/testing/people";
import { homePath, sessionPath } from "@/lib/base/config";
import type { Actor } from "@/lib/protocol/common";
import { writeSettings } from "@/lib/settings/settings";
import { applyRetention } from "./retention";

useTestDatabase();

const PARTS = ["artifacts", "outputs", "undo", "workspace"];
const daysAgo = (days: number): Date => new Date(Date.now() - days * 86_400_000);
let admin: Actor;

beforeAll(async () => {
  admin = await createPerson("admin");
  await db()
    .update(users)
    .set({ createdAt: daysAgo(100) });
});

async function touch(path: string, days: number): Promise<string> {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, "bytes");
  await utimes(path, daysAgo(days), daysAgo(days));
  return path;
}

async function sessionIdleFor(days: number, status: "completed" | "waiting" = "completed"): Promise<string> {
  const [id, userId, then] = [randomUUID(), admin.id, daysAgo(days)];
  await db().insert(sessions).values({ id, userId, mode: "default", updatedAt: then });
  const run = { sessionId: id, userId, status, model: "scripted", interactive: true, firstEventId: 1 };
  await db()
    .insert(runs)
    .values({ ...run, purpose: "turn", endedAt: status === "completed" ? then : null });
  for (const part of PARTS) await touch(sessionPath(id, part, "file"), days);
  await utimes(sessionPath(id), then, then);
  return id;
}

const partsOf = async (id: string): Promise<string[]> => (await readdir(sessionPath(id))).sort();
const retainFor = (days: number | null) => transaction((tx) => writeSettings(tx, admin, { retention_days: days }));

test("with no retention period, an old session keeps everything", async () => {
  await retainFor(null);
  const old = await sessionIdleFor(90);
  await applyRetention();
  expect(await partsOf(old)).toEqual(PARTS);
});

test("an idle session loses all but its artifacts, and is told once", async () => {
  await retainFor(30);
  const [old, recent, waiting] = [
    await sessionIdleFor(31),
    await sessionIdleFor(29),
    await sessionIdleFor(90, "waiting"),
  ];
  await Promise.all([applyRetention(), applyRetention()]);
  await applyRetention();

  expect(await partsOf(old)).toEqual(["artifacts"]);
  expect(await partsOf(recent)).toEqual(PARTS);
  expect(await partsOf(waiting)).toEqual(PARTS);
  expect(await db().select({ type: events.type }).from(events).where(eq(events.sessionId, old))).toEqual([
    { type: "notice" },
  ]);
  expect(await readdir(homePath("sessions"))).toHaveLength(await db().$count(sessions));
});

test("a project outlasts its idle sessions, and a deleted one's leftovers go", async () => {
  await retainFor(30);
  const session = await sessionIdleFor(90);
  const [kept, deleted] = [randomUUID(), randomUUID()];
  for (const id of [kept, deleted]) {
    await db()
      .insert(workspaces)
      .values({ id, name: id, kind: "project", source: "", ownerId: admin.id, removed: id === deleted });
    await touch(homePath("projects", id, "report.md"), 90);
    await utimes(homePath("projects", id), daysAgo(90), daysAgo(90));
  }
  await db().update(sessions).set({ workspaceId: kept }).where(eq(sessions.id, session));
  await applyRetention();
  expect(await partsOf(session)).toEqual(["artifacts"]);
  expect((await readdir(homePath("projects"), { recursive: true })).sort()).toEqual([kept, join(kept, "report.md")]);
});

test("a project's folder that a crash left in its idle session is moved, and not cleared", async () => {
  const id = await sessionIdleFor(40);
  await db().insert(workspaces).values({ id, name: "Kept", kind: "project", source: "", ownerId: admin.id });
  await db().update(sessions).set({ workspaceId: id }).where(eq(sessions.id, id));
  await retainFor(30);
  await applyRetention();
  await retainFor(null);
  expect(existsSync(homePath("projects", id, "file"))).toBe(true);
});

test("a delivery leaves the log after 30 days, unless it is still pending", async () => {
  const hook = { id: randomUUID(), name: "Chat", origin: "", encryptedUrl: "", encryptedSecret: "", events: [] };
  await db()
    .insert(webhooks)
    .values({ ...hook, format: "json" });
  const delivery = (status: "pending" | "delivered" | "failed", days: number) =>
    ({ webhookId: hook.id, type: "run.ended", userId: admin.id, facts: {}, status, createdAt: daysAgo(days) }) as const;
  await db()
    .insert(deliveries)
    .values([delivery("pending", 31), delivery("delivered", 31), delivery("failed", 29)]);
  await applyRetention();
  expect((await db().select().from(deliveries)).map(({ status }) => status).sort()).toEqual(["failed", "pending"]);
});

test("bytes with no row go, unless they are new, older than the database, or not ours", async () => {
  const folder = sessionPath(randomUUID());
  await touch(join(folder, "workspace", "file"), 2);
  await utimes(folder, daysAgo(2), daysAgo(2));
  const gone = [folder, await touch(homePath("uploads", randomUUID()), 2)];
  const kept = [
    await touch(homePath("uploads", randomUUID()), 0),
    await touch(homePath("uploads", randomUUID()), 200),
    await touch(homePath("uploads", "notes.txt"), 2),
  ];
  await applyRetention();
  expect([...gone, ...kept].filter((path) => existsSync(path))).toEqual(kept);
});
