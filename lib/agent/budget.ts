import { eq } from "drizzle-orm";
import { db } from "@/db/client";
import { schedules } from "@/db/schema/schedules";
import type { ModelEndpoint } from "@/lib/model/types";
import { formatCost, WARNING_SHARE } from "@/lib/protocol/cost";
import { spentThisMonth, startOfMonth } from "@/lib/providers/usage";
import { withLease } from "@/lib/runs/lease";
import { emit } from "@/lib/runs/runs";
import { updateSession } from "@/lib/runs/sessions";
import { RunFailure, type RunHandle, type RunState } from "./run-handle";

interface Cap {
  name: string;
  limit: number;
  spent: number;
  remedy: string;
}

/**
 * Fails the run before a step once a budget is spent, and warns before that. A model with no price is stopped too, since
 * it may well cost something. One whose price is nothing never is.
 */
export async function checkBudgets({ lease }: RunHandle, state: RunState, endpoint: ModelEndpoint): Promise<void> {
  const { id, price } = endpoint;
  if (price && Object.values(price).every((amount) => amount === 0)) return;
  const caps = await Promise.all([monthlyCap(state), scheduleCap(state)]);
  const [cap] = caps.filter((one) => one !== null).sort((a, b) => shareOf(b) - shareOf(a));
  if (!cap) return;
  const figures = `${formatCost(cap.spent)} of ${formatCost(cap.limit)}`;
  if (shareOf(cap) >= 1) throw new RunFailure("budget", `${cap.name} is used up: ${figures}. ${cap.remedy}`);

  const warning = !price
    ? { about: id, text: `${id} has no price, so what it costs counts against no budget. An admin can give it one.` }
    : shareOf(cap) >= WARNING_SHARE && {
        about: `${cap.name} ${cap.limit} ${startOfMonth().toISOString()}`,
        text: `${cap.name} is ${Math.floor(100 * shareOf(cap))}% used: ${figures}. Runs stop when it is used up.`,
      };
  if (!warning || state.run.parentId || state.session.budgetWarning === warning.about) return;
  await withLease(lease, async (held) => {
    await updateSession(held.tx, held.session, { budgetWarning: warning.about });
    emit(held, "notice", { level: "warning", text: warning.text });
  });
}

/** Rounded, so that 0.08 of 0.1 is 80% and not a hair less. */
const shareOf = ({ spent, limit }: Cap): number => (limit > 0 ? Number((spent / limit).toFixed(9)) : 1);

async function monthlyCap({ owner, monthlyBudget: limit }: RunState): Promise<Cap | null> {
  if (limit === null) return null;
  const remedy = "Ask an admin to raise it, and then retry. It starts again on the first of the month.";
  return { name: "Your monthly budget", limit, spent: await spentThisMonth(db(), owner.id), remedy };
}

/** Counts the firing's whole session, or a retry would start from nothing. */
async function scheduleCap({ session }: RunState): Promise<Cap | null> {
  if (!session.scheduleId) return null;
  const [schedule] = await db().select().from(schedules).where(eq(schedules.id, session.scheduleId));
  if (!schedule || schedule.budget === null) return null;
  const remedy = "Raise it under Schedules, and then retry.";
  return { name: "The schedule's budget for one run", limit: schedule.budget, spent: session.cost ?? 0, remedy };
}
