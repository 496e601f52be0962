import { and, eq } from "drizzle-orm";
import { db } from "@/db/client";
import { events } from "@/db/schema/sessions";
import { eventSchemas } from "@/lib/protocol/events";
import type { Skill, SkippedSkill } from "@/lib/protocol/skills";
import { withLease } from "@/lib/runs/lease";
import { emit, type HeldRun } from "@/lib/runs/runs";
import { availableSkills } from "@/lib/skills/available";
import type { RunHandle, RunState } from "./run-handle";

const MOST_NAMED = 10;

/** The skills to offer a run. The chat names those that were skipped. */
export async function skillsOfRun({ lease }: RunHandle, state: RunState): Promise<Skill[]> {
  const { skills, skipped } = await availableSkills(db(), state.owner.id, state);
  if (skipped.length > 0 && !state.run.parentId) await withLease(lease, (held) => nameOnce(held, skipped));
  return skills;
}

async function nameOnce(held: HeldRun, skipped: SkippedSkill[]): Promise<void> {
  const notices = await held.tx
    .select({ data: events.data })
    .from(events)
    .where(and(eq(events.sessionId, held.session.id), eq(events.type, "notice")));
  const said = new Set(notices.map(({ data }) => eventSchemas.notice.parse(data).text));
  for (const { path, reason } of skipped.slice(0, MOST_NAMED)) {
    const text = `The skill in ${path} was skipped. ${reason}`;
    if (!said.has(text)) emit(held, "notice", { level: "warning", text });
  }
}
