import type { Queryable } from "@/db/client";
import { judge } from "@/lib/policy/judge";
import type { Skill, SkillList } from "@/lib/protocol/skills";
import { type Place, workspaceSkills } from "./in-workspace";
import { librarySkills } from "./library";

/** What `skill` can load. Of two with one name, the workspace's wins over the person's, and theirs over the team's. */
export async function availableSkills(q: Queryable, userId: string, place: Place): Promise<SkillList> {
  const [own, inLibraries] = await Promise.all([workspaceSkills(place), librarySkills(q, userId)]);
  const all = [...own.skills, ...inLibraries];
  const isFirst = (skill: Skill): boolean => all.find(({ name }) => name === skill.name) === skill;
  const isDenied = ({ name }: Skill): boolean =>
    judge({ tool: "skill", arguments: { name } }, place.policy).verdict === "deny";
  return { skills: all.filter((skill) => isFirst(skill) && !isDenied(skill)), skipped: own.skipped };
}
