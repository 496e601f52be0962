import { asc, eq, isNull, or, type SQL } from "drizzle-orm";
import type { Queryable } from "@/db/client";
import { skillFiles, skills } from "@/db/schema/skills";
import type { Skill } from "@/lib/protocol/skills";
import type { Bundle } from "./bundle";
import { parseSkillFile } from "./skill-file";

export type SkillRow = typeof skills.$inferSelect;

/** A person's own skills and the team's. Admins see nobody else's. */
export function inLibrariesOf(userId: string): SQL | undefined {
  return or(eq(skills.userId, userId), isNull(skills.userId));
}

export function toSkill({ id, name, description, userId }: Omit<SkillRow, "source" | `${string}At`>): Skill {
  return { id, name, description, scope: userId ? "user" : "team", path: null };
}

/** The person's own first, and then by name. */
export async function librarySkills(q: Queryable, userId: string): Promise<Skill[]> {
  const rows = await q
    .select({ id: skills.id, name: skills.name, description: skills.description, userId: skills.userId })
    .from(skills)
    .where(inLibrariesOf(userId))
    .orderBy(asc(skills.userId), asc(skills.name));
  return rows.map(toSkill);
}

/** One statement, so that a skill which is being replaced is read as one version. Null if it has been deleted. */
export async function loadFromLibrary(q: Queryable, id: string): Promise<Bundle | null> {
  const rows = await q
    .select({ source: skills.source, file: { path: skillFiles.path, content: skillFiles.content } })
    .from(skills)
    .leftJoin(skillFiles, eq(skillFiles.skillId, skills.id))
    .where(eq(skills.id, id))
    .orderBy(asc(skillFiles.path));
  return rows[0] ? { ...parseSkillFile(rows[0].source), files: rows.flatMap(({ file }) => file ?? []) } : null;
}
