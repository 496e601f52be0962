import { and, desc, eq, isNull, type SQL, sql } from "drizzle-orm";
import { onlyRow, type Queryable } from "@/db/client";
import { memories } from "@/db/schema/memories";
import { lockName, type Tx } from "@/db/transaction";
import { audit } from "@/lib/audit/audit";
import { PlainError } from "@/lib/base/plain-error";
import type { Person } from "@/lib/protocol/common";
import { MEMORY_LIMITS } from "@/lib/protocol/memory";

export type MemoryRow = typeof memories.$inferSelect;

/** A project's memory, or with no project the person's own. */
export type Holder = Pick<MemoryRow, "userId" | "workspaceId">;

/** Who writes, and in which turn if it is their agent. */
export interface Writer {
  actor: Person;
  sessionId?: string;
  runId?: string;
}

export const NEWEST_FIRST = [desc(memories.updatedAt), desc(memories.id)];

export function heldBy({ userId, workspaceId }: Holder): SQL | undefined {
  return workspaceId
    ? eq(memories.workspaceId, workspaceId)
    : and(eq(memories.userId, userId), isNull(memories.workspaceId));
}

/** Of one person's memories and their projects', newest first, those that each holder has room for. */
export function fittingPrompt(rows: MemoryRow[]): MemoryRow[] {
  const used = new Map<string | null, number>();
  return rows.filter(({ workspaceId, text }) => {
    const total = (used.get(workspaceId) ?? 0) + text.length;
    used.set(workspaceId, total);
    return total <= MEMORY_LIMITS.promptChars;
  });
}

/** The entry holds no text, since admins read the log and it cannot be deleted. */
export function recordMemory(tx: Tx, writer: Writer, verb: string, { id, workspaceId }: MemoryRow): void {
  const details = { id, scope: workspaceId ? "project" : "personal", workspace_id: workspaceId };
  audit(tx, { ...writer, action: `memory.${verb}`, details });
}

export async function requireRoom(q: Queryable, holder: Holder, text: string): Promise<void> {
  const others = await q.$count(memories, and(heldBy(holder), sql`not ${eq(memories.text, text)}`));
  if (others < MEMORY_LIMITS.count) return;
  throw new PlainError(`There is room for ${MEMORY_LIMITS.count} memories. Delete some on the Memory page first.`);
}

/** A text that is there already is not kept twice, and only counts as the newest again. */
export async function addMemory(tx: Tx, writer: Writer, workspaceId: string | null, text: string): Promise<MemoryRow> {
  const holder = { userId: writer.actor.id, workspaceId };
  await lockName(tx, `memory of ${workspaceId ?? holder.userId}`);
  const [same] = await tx
    .update(memories)
    .set({ updatedAt: sql`now()` })
    .where(and(heldBy(holder), eq(memories.text, text)))
    .returning();
  if (same) return same;
  await requireRoom(tx, holder, text);
  const row = onlyRow(
    await tx
      .insert(memories)
      .values({ ...holder, text })
      .returning(),
  );
  recordMemory(tx, writer, "created", row);
  return row;
}
