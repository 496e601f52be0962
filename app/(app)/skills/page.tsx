import { BookOpen } from "lucide-react";
import type { ReactNode } from "react";
import { currentActor } from "@/app/current-actor";
import { EmptyState, Page, Section } from "@/app/ui/sections";
import { listSkills } from "@/lib/services/skills/listing";
import { AddSkill } from "./add-skill";
import { SkillRow } from "./skill-row";

export const metadata = { title: "Skills" };

const LIBRARIES = [
  { scope: "user", title: "Yours", description: "Only your sessions have these." },
  { scope: "team", title: "The team's", description: "Everyone's sessions have these, and admins keep them." },
];

export default async function SkillsPage(): Promise<ReactNode> {
  const actor = await currentActor();
  const { skills } = await listSkills(actor);
  const isAdmin = actor.role === "admin";

  return (
    <Page
      narrow
      title="Skills"
      description="Instructions and files that the agent loads when a task calls for them. Start a message with / to pick one."
      actions={<AddSkill isAdmin={isAdmin} />}
    >
      {skills.length === 0 && (
        <EmptyState icon={BookOpen} title="No skills yet">
          Write down how a recurring job is done, or upload a skill that was made for another agent.
        </EmptyState>
      )}
      {LIBRARIES.filter(({ scope }) => skills.some((skill) => skill.scope === scope)).map(({ scope, ...heading }) => (
        <Section key={scope} {...heading}>
          <ul aria-label={heading.title} className="divide-y rounded-xl border bg-surface shadow-card">
            {skills.map(
              ({ id, ...skill }, index) =>
                id &&
                skill.scope === scope && (
                  <SkillRow
                    key={id}
                    skill={{ id, ...skill }}
                    canEdit={scope === "user" || isAdmin}
                    isHidden={skills.findIndex(({ name }) => name === skill.name) < index}
                  />
                ),
            )}
          </ul>
        </Section>
      ))}
      <p className="text-[0.8125rem] text-muted">
        A workspace adds its own from <code>.agents/skills</code> and <code>.claude/skills</code>.
      </p>
    </Page>
  );
}
