import { and, eq, inArray, or, type SQL, sql } from "drizzle-orm";
import { db, type Queryable } from "@/db/client";
import { users } from "@/db/schema/accounts";
import { memories } from "@/db/schema/memories";
import { workspaces } from "@/db/schema/workspaces";
import { type Tx, transaction } from "@/db/transaction";
import { addMemory, fittingPrompt, heldBy, type MemoryRow, NEWEST_FIRST, recordMemory } from "@/lib/memory/memories";
import type { Actor } from "@/lib/protocol/common";
import { AppError, notFound } from "@/lib/protocol/errors";
import type { Memory, MemoryList, MemoryQuery, NewMemory } from "@/lib/protocol/memory";
import { checkWorkspaceAccess, usableBy } from "@/lib/workspaces/workspaces";
import { refuseAs } from "./failures";

/** A person's own, and those of the projects that they are in. Admins are no exception. */
function visibleTo({ id }: Actor): SQL | undefined {
  const projects = db().select({ id: workspaces.id }).from(workspaces).where(usableBy(id));
  return or(heldBy({ userId: id, workspaceId: null }), inArray(memories.workspaceId, projects));
}

async function present(q: Queryable, condition: SQL | undefined): Promise<Memory[]> {
  const found = await q
    .select({ row: memories, author: { id: users.id, name: users.name } })
    .from(memories)
    .innerJoin(users, eq(users.id, memories.userId))
    .where(condition)
    .orderBy(...NEWEST_FIRST);
  const inPrompt = new Set(fittingPrompt(found.map(({ row }) => row)));
  return found.map(({ row, author }) => ({
    id: row.id,
    text: row.text,
    scope: row.workspaceId ? "project" : "personal",
    workspace_id: row.workspaceId,
    author,
    in_prompt: inPrompt.has(row),
    created_at: row.createdAt.toISOString(),
    updated_at: row.updatedAt.toISOString(),
  }));
}

async function presentOne(tx: Tx, row: MemoryRow): Promise<Memory> {
  const memory = (await present(tx, heldBy(row))).find(({ id }) => id === row.id);
  if (!memory) throw notFound("memory");
  return memory;
}

async function requireWritableProject(tx: Tx, actor: Actor, id: string): Promise<void> {
  const { kind, readOnly } = await checkWorkspaceAccess(tx, actor, id);
  if (kind !== "project") throw new AppError("validation", "workspace_id: only a project has a memory");
  if (readOnly) throw new AppError("forbidden", "This project is read-only.");
}

async function lockMemory(tx: Tx, actor: Actor, id: string): Promise<MemoryRow> {
  const [row] = await tx
    .select()
    .from(memories)
    .where(and(eq(memories.id, id), visibleTo(actor)))
    .for("update");
  if (!row) throw notFound("memory");
  if (row.workspaceId) await requireWritableProject(tx, actor, row.workspaceId);
  return row;
}

export async function listMemories(actor: Actor, { workspace_id: workspaceId }: MemoryQuery = {}): Promise<MemoryList> {
  if (workspaceId) await checkWorkspaceAccess(db(), actor, workspaceId);
  return { memories: await present(db(), workspaceId ? heldBy({ userId: actor.id, workspaceId }) : visibleTo(actor)) };
}

export function createMemory(actor: Actor, { text, workspace_id: workspaceId }: NewMemory): Promise<Memory> {
  return transaction(async (tx) => {
    if (workspaceId) await requireWritableProject(tx, actor, workspaceId);
    return presentOne(tx, await addMemory(tx, { actor }, workspaceId ?? null, text).catch(refuseAs("conflict")));
  });
}

export function editMemory(actor: Actor, id: string, text: string): Promise<Memory> {
  return transaction(async (tx) => {
    const row = await lockMemory(tx, actor, id);
    await tx.update(memories).set({ text, userId: actor.id, updatedAt: sql`now()` }).where(eq(memories.id, id));
    if (text !== row.text) recordMemory(tx, { actor }, "updated", row);
    return presentOne(tx, row);
  });
}

export function deleteMemory(actor: Actor, id: string): Promise<void> {
  return transaction(async (tx) => {
    recordMemory(tx, { actor }, "deleted", await lockMemory(tx, actor, id));
    await tx.delete(memories).where(eq(memories.id, id));
  });
}
