import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { eq, sql, sum } from "drizzle-orm";
import { db, onlyRow } from "@/db/client";
import { users } from "@/db/schema/accounts";
import { uploads } from "@/db/schema/files";
import { sessions } from "@/db/schema/sessions";
import { workspaces } from "@/db/schema/workspaces";
import { homePath } from "@/lib/base/config";
import type { Storage } from "@/lib/protocol/storage";
import { diskSpace } from "./disk";

const MOST_SESSIONS = 20;

/** The size of the home as ".", and of its folders two levels down. `du` fails at a locked folder, but counts the rest. */
async function folderSizes(): Promise<Map<string, number>> {
  const du = spawn("du", ["-k", "-d", "2", "."], { cwd: homePath(), stdio: ["ignore", "pipe", "ignore"] });
  const [output] = await Promise.all([text(du.stdout), once(du, "close")]);
  return new Map([...output.matchAll(/^(\d+)\t(.+)$/gm)].map(([, kib, path = ""]) => [path, Number(kib) * 1024]));
}

function largestFirst<T extends { bytes: number }>(holders: T[]): T[] {
  return holders.filter(({ bytes }) => bytes > 0).sort((a, b) => b.bytes - a.bytes);
}

/** Who holds the space. It reads every folder of the home, so it is done only when an admin asks. */
export async function measureStorage(): Promise<Storage> {
  const owner = { id: users.id, name: users.name };
  const [sizes, space, owned, uploaded, offered, everyone, database] = await Promise.all([
    folderSizes(),
    diskSpace(),
    db().select({ id: sessions.id, owner }).from(sessions).innerJoin(users, eq(users.id, sessions.userId)),
    db()
      .select({ owner, bytes: sum(uploads.byteSize).mapWith(Number) })
      .from(uploads)
      .innerJoin(users, eq(users.id, uploads.userId))
      .groupBy(users.id),
    db().select({ id: workspaces.id, name: workspaces.name, ownerId: workspaces.ownerId }).from(workspaces),
    db().select(owner).from(users),
    db().execute<{ bytes: string }>(sql`select pg_database_size(current_database()) as bytes`),
  ]);
  const sizeOf = (folder: string, id: string): number => sizes.get(`./${folder}/${id}`) ?? 0;
  const measured = <T extends { id: string }>(folder: string, rows: T[]): (T & { bytes: number })[] =>
    largestFirst(rows.map((row) => ({ ...row, bytes: sizeOf(folder, row.id) })));

  const bySession = measured("sessions", owned);
  // A project counts as its owner's and is not listed, since it may be private.
  const kept = everyone.map((owner) => ({
    owner,
    bytes: offered
      .filter(({ ownerId }) => ownerId === owner.id)
      .reduce((total, { id }) => total + sizeOf("projects", id) + sizeOf("workspaces", id), sizeOf("caches", owner.id)),
  }));
  const people = new Map<string, Storage["people"][number]>();
  for (const { owner, bytes } of [...bySession, ...uploaded, ...kept]) {
    people.set(owner.id, { ...owner, bytes: bytes + (people.get(owner.id)?.bytes ?? 0) });
  }
  return {
    free_bytes: space.free,
    total_bytes: space.total,
    min_free_bytes: space.floor,
    home_bytes: sizes.get(".") ?? 0,
    database_bytes: Number(onlyRow(database).bytes),
    people: largestFirst([...people.values()]),
    sessions: bySession.slice(0, MOST_SESSIONS),
    workspaces: measured(
      "workspaces",
      offered.flatMap(({ id, name, ownerId }) => (ownerId ? [] : { id, name })),
    ),
  };
}
