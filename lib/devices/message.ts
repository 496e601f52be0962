import { and, eq, inArray, sql } from "drizzle-orm";
import { db } from "@/db/client";
import { users } from "@/db/schema/accounts";
import { gates } from "@/db/schema/sessions";
import { userById } from "@/lib/accounts/users";
import type { DeliveryRow } from "@/lib/deliveries/queue";
import type { PushMessage } from "@/lib/protocol/devices";
import type { DeliveryFacts } from "@/lib/protocol/webhooks";
import { pathTo } from "@/lib/webhooks/message";
import { gateWaitsForUser } from "./audience";

const DAY_SECONDS = 86_400;

export interface Push {
  message: PushMessage;
  /** How long the push service keeps it for a device that is off. */
  seconds: number;
  /** Worth waking a phone for. */
  urgent: boolean;
}

export const TEST_PUSH: Push = {
  message: { title: "Holdpoint", body: "Notifications work on this device.", path: "/account", tag: "test" },
  seconds: 60,
  urgent: true,
};

/** What to tell a person of a delivery, as things stand now. Null if it no longer concerns them. */
export async function pushFor(userId: string, delivery: DeliveryRow): Promise<Push | null> {
  return delivery.type === "run.ended" ? aboutEnding(delivery.facts) : aboutGates(userId, delivery);
}

function aboutEnding({ schedule_id, session_id, run_id, status }: DeliveryFacts): Push {
  const outcome = !session_id ? "could not start" : status === "stopped" ? "was stopped" : status;
  const path = session_id ? pathTo({ session_id }) : `/schedules/${schedule_id}`;
  const message = { title: "Holdpoint", body: `Your scheduled run ${outcome}.`, path, tag: `${run_id ?? schedule_id}` };
  return { message, seconds: DAY_SECONDS, urgent: false };
}

async function aboutGates(userId: string, { userId: ownerId, facts }: DeliveryRow): Promise<Push | null> {
  const ids = facts.gate_ids ?? [];
  const { id, kind, sessionId, runId, reviewers, expiresAt } = gates;
  const waiting = await db()
    .select({
      id,
      kind,
      sessionId,
      runId,
      reviewers,
      expiresAt,
      tool: sql<string>`(
      select name from holdpoint.calls where id = ${gates.callId})`,
    })
    .from(gates)
    .innerJoin(users, gateWaitsForUser)
    .where(and(inArray(gates.id, ids), eq(users.id, userId)));
  const [first, ...others] = waiting.sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id));
  if (!first) return null;

  const sentence =
    first.kind === "question"
      ? "The agent has a question for you."
      : first.reviewers > 0
        ? `${(await userById(db(), ownerId)).name}'s ${first.tool} call waits for your review.`
        : `Your ${first.tool} call waits for your approval.`;
  const more = others.length === 0 ? "" : ` ${others.length} more ${others.length === 1 ? "waits" : "wait"} with it.`;
  const path = pathTo({ session_id: first.sessionId, approval_id: first.id, reviewers: first.reviewers });
  return {
    message: { title: "Holdpoint is waiting for you", body: sentence + more, path, tag: first.runId },
    seconds: Math.max(Math.ceil((first.expiresAt.getTime() - Date.now()) / 1000), 0),
    urgent: true,
  };
}
