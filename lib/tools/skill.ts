import * as z from "zod";
import { db } from "@/db/client";
import { PlainError } from "@/lib/base/plain-error";
import { SESSION_FOLDERS, SESSION_VARIABLES } from "@/lib/policy/session-paths";
import type { SkillList, SkippedSkill } from "@/lib/protocol/skills";
import { availableSkills } from "@/lib/skills/available";
import type { Bundle } from "@/lib/skills/bundle";
import { loadFromWorkspace } from "@/lib/skills/in-workspace";
import { loadFromLibrary } from "@/lib/skills/library";
import { copyToSession } from "@/lib/skills/session-copy";
import { defineTool } from "./tool";

const MOST_LISTED = 50;

export const skillTool = defineTool({
  name: "skill",
  description: "Loads the instructions and files of a skill that the system prompt lists.",
  schema: z.object({ name: z.string().min(1).max(200) }),
  async run({ name }, context) {
    const available = await availableSkills(db(), context.userId, context);
    const { id, path } = available.skills.find((skill) => skill.name === name) ?? {};
    const bundle: (Bundle & { leftOut?: SkippedSkill[] }) | null = path
      ? await loadFromWorkspace(context, path)
      : id
        ? await loadFromLibrary(db(), id)
        : null;
    if (bundle?.name !== name) throw new PlainError(whyMissing(name, available));
    await copyToSession(context.sessionId, bundle);

    const folder = `${context.policy.sandboxed ? SESSION_FOLDERS.skills : SESSION_VARIABLES.skills}/${name}`;
    const { files, leftOut = [] } = bundle;
    const lines = [
      `The skill ${name} is in ${folder}, read-only. Its relative paths start there, but commands start in the workspace, so use full paths.${path ? ` It is a copy of ${path}.` : ""}`,
      ...files.slice(0, MOST_LISTED).map((file) => `- ${folder}/${file.path}`),
      files.length > MOST_LISTED && `- and ${files.length - MOST_LISTED} more`,
      ...leftOut.map((file) => `${file.path} is left out. ${file.reason}`),
      bundle.instructions.includes("$ARGUMENTS") &&
        `$ARGUMENTS stands for what the person wrote after /${name}, or else for their request.`,
    ];
    return { output: `${lines.filter(Boolean).join("\n")}\n\n${bundle.instructions}` };
  },
});

function whyMissing(name: string, { skills, skipped }: SkillList): string {
  const broken = skipped.find(({ path }) => path.endsWith(`/${name}`));
  if (broken) return `The skill in ${broken.path} cannot be used. ${broken.reason}`;
  const names = skills.map((skill) => skill.name).join(", ");
  return `There is no skill named ${JSON.stringify(name)}. ${names ? `There are: ${names}.` : "There are none."}`;
}
