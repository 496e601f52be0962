import { randomUUID } from "node:crypto";
import { readFile, rm } from "node:fs/promises";
import { and, asc, eq, isNull, ne, type SQL } from "drizzle-orm";
import { db, onlyRow, type Queryable } from "@/db/client";
import { skillFiles, skills } from "@/db/schema/skills";
import { lockName, type Tx, transaction } from "@/db/transaction";
import { audit } from "@/lib/audit/audit";
import { sha256 } from "@/lib/base/digest";
import type { Actor } from "@/lib/protocol/common";
import { AppError, notFound } from "@/lib/protocol/errors";
import { formatBytes } from "@/lib/protocol/files";
import {
  type NewSkill,
  SKILL_LIMITS,
  type SkillChanges,
  type SkillDetail,
  type SkillLibrary,
  type SkillUploadQuery,
} from "@/lib/protocol/skills";
import { refuseAs } from "@/lib/services/failures";
import { requireAdmin } from "@/lib/services/roles";
import { allFilesOf, type Bundle, readUpload } from "@/lib/skills/bundle";
import { inLibrariesOf, loadFromLibrary, type SkillRow, toSkill } from "@/lib/skills/library";
import { parseSkillFile, writeSkillFile } from "@/lib/skills/skill-file";
import { requireDiskSpace } from "@/lib/storage/disk";
import { downloadHeaders } from "@/lib/storage/download";
import { receiveFile } from "@/lib/storage/multipart";
import { uploadPath } from "@/lib/storage/uploads";
import { zipStream } from "@/lib/storage/zip";

/** Whose library it is: null for the team's. */
type Owner = string | null;

const ownedBy = (owner: Owner): SQL => (owner ? eq(skills.userId, owner) : isNull(skills.userId));

function writableLibrary(actor: Actor, scope: SkillLibrary): Owner {
  if (scope === "user") return actor.id;
  requireAdmin(actor);
  return null;
}

/** Names and the count are checked under this lock. */
async function lockLibrary(tx: Tx, owner: Owner): Promise<void> {
  await lockName(tx, `skills of ${owner}`);
}

async function visibleSkill(q: Queryable, actor: Actor, id: string): Promise<SkillRow> {
  const [row] = await q
    .select()
    .from(skills)
    .where(and(eq(skills.id, id), inLibrariesOf(actor.id)));
  if (!row) throw notFound("skill");
  return row;
}

async function lockSkill(tx: Tx, actor: Actor, id: string): Promise<SkillRow> {
  const { userId } = await visibleSkill(tx, actor, id);
  await lockLibrary(tx, writableLibrary(actor, userId ? "user" : "team"));
  return visibleSkill(tx, actor, id);
}

function nameTaken(name: string): AppError {
  return new AppError("conflict", `This library already has a skill named ${name}.`);
}

/** The log says which version was in force, and holds none of its text. */
function record(tx: Tx, actor: Actor, action: string, row: SkillRow): void {
  const { id, name, scope } = toSkill(row);
  audit(tx, { actor, action, details: { id, name, scope, sha256: sha256(row.source) } });
}

async function detailOf(q: Queryable, row: SkillRow): Promise<SkillDetail> {
  const files = await q
    .select({ path: skillFiles.path, size: skillFiles.size })
    .from(skillFiles)
    .where(eq(skillFiles.skillId, row.id))
    .orderBy(asc(skillFiles.path));
  const { instructions } = parseSkillFile(row.source);
  return { ...toSkill(row), id: row.id, instructions, files, updated_at: row.updatedAt.toISOString() };
}

function store(actor: Actor, owner: Owner, bundle: Bundle, mayReplace: boolean): Promise<SkillDetail> {
  const { name, description, source, files } = bundle;
  return transaction(async (tx) => {
    await lockLibrary(tx, owner);
    const [earlier] = await tx
      .delete(skills)
      .where(and(ownedBy(owner), eq(skills.name, name)))
      .returning({ id: skills.id, createdAt: skills.createdAt });
    if (earlier && !mayReplace) throw nameTaken(name);
    if ((await tx.$count(skills, ownedBy(owner))) >= SKILL_LIMITS.skills)
      throw new AppError("conflict", `A library holds at most ${SKILL_LIMITS.skills} skills. Delete one first.`);
    const values = { ...earlier, userId: owner, name, description, source };
    const row = onlyRow(await tx.insert(skills).values(values).returning());
    for (const { path, content } of files)
      await tx
        .insert(skillFiles)
        .values({ skillId: row.id, path, size: content.length, content: Buffer.from(content) });
    record(tx, actor, earlier ? "skill.updated" : "skill.created", row);
    return detailOf(tx, row);
  });
}

export async function createSkill(actor: Actor, { scope, ...fields }: NewSkill): Promise<SkillDetail> {
  const owner = writableLibrary(actor, scope);
  const write = async (): Promise<SkillDetail> => store(actor, owner, { ...writeSkillFile(fields), files: [] }, false);
  return write().catch(refuseAs("validation"));
}

export async function uploadSkill(actor: Actor, query: SkillUploadQuery, request: Request): Promise<SkillDetail> {
  const owner = writableLibrary(actor, query.scope);
  await requireDiskSpace();
  // Should this process die, retention removes an upload that has no row.
  const path = uploadPath(randomUUID());
  try {
    if ((await receiveFile(request, path)).byteSize > SKILL_LIMITS.bytes)
      throw new AppError("payload_too_large", `A skill can be at most ${formatBytes(SKILL_LIMITS.bytes)}.`);
    const bundle = await readUpload(await readFile(path), request.signal).catch(refuseAs("validation"));
    return await store(actor, owner, bundle, query.replace);
  } finally {
    await rm(path, { force: true });
  }
}

export async function getSkill(actor: Actor, id: string): Promise<SkillDetail> {
  return detailOf(db(), await visibleSkill(db(), actor, id));
}

export async function downloadSkill(actor: Actor, id: string): Promise<Response> {
  const { name, updatedAt: modifiedAt } = await visibleSkill(db(), actor, id);
  const bundle = await loadFromLibrary(db(), id);
  if (!bundle) throw notFound("skill");
  const entries = allFilesOf(bundle).map(({ path, content }) => {
    const folders = [name, ...path.split("/")];
    return { filename: folders.pop() ?? path, folders, chunks: [Buffer.from(content)], modifiedAt };
  });
  const allFolders = entries.map(({ folders }) => folders);
  return new Response(zipStream(entries, allFolders), {
    headers: downloadHeaders({ filename: `${name}.zip`, contentType: "application/zip" }),
  });
}

export function editSkill(actor: Actor, id: string, changes: SkillChanges): Promise<SkillDetail> {
  return transaction(async (tx) => {
    const before = await lockSkill(tx, actor, id);
    const { name, description, source } = writeSkillFile(
      { ...parseSkillFile(before.source), ...changes },
      before.source,
    );
    if (await tx.$count(skills, and(ownedBy(before.userId), eq(skills.name, name), ne(skills.id, id))))
      throw nameTaken(name);
    const values = { name, description, source, updatedAt: new Date() };
    const row = onlyRow(await tx.update(skills).set(values).where(eq(skills.id, id)).returning());
    if (source !== before.source) record(tx, actor, "skill.updated", row);
    return detailOf(tx, row);
  }).catch(refuseAs("validation"));
}

export function deleteSkill(actor: Actor, id: string): Promise<void> {
  return transaction(async (tx) => {
    const row = await lockSkill(tx, actor, id);
    await tx.delete(skills).where(eq(skills.id, id));
    record(tx, actor, "skill.deleted", row);
  });
}
