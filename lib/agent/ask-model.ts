import { randomUUID } from "node:crypto";
import { retryWhileDatabaseDown } from "@/db/client";
import { tokenUsage } from "@/db/schema/models";
import { transaction } from "@/db/transaction";
import { appendEvent } from "@/lib/events/append";
import { type CompleteOptions, complete } from "@/lib/model/complete";
import type { ModelEndpoint, ModelReply, ModelRequest } from "@/lib/model/types";
import type { Usage } from "@/lib/protocol/common";
import { costOf } from "@/lib/protocol/cost";
import { countsOf, NO_USAGE } from "@/lib/protocol/usage";
import { confirmLease, type Lease } from "@/lib/runs/lease";
import { holdRun, plusUsage, updateRun } from "@/lib/runs/runs";
import { spendingOf, updateSession } from "@/lib/runs/sessions";
import { requestTokens, tokensInBytes } from "./prompt/tokens";

interface Payer extends Lease {
  /** The request may outlast the run, whose figures are final once it has ended. */
  isBesideRun?: boolean;
}

/** Every request to a model goes through here, so that none goes unbooked. Our own count stands in for a missing one. */
export async function askModel(
  payer: Payer,
  endpoint: ModelEndpoint,
  request: ModelRequest,
  options: Omit<CompleteOptions, "onSpent">,
): Promise<{ reply: ModelReply; usage: Usage }> {
  // A worker that was frozen may have lost the run since it made this request, and must not pay for an answer.
  if (!payer.isBesideRun) await confirmLease(payer);
  let usage = NO_USAGE;
  const reply = await complete(endpoint, request, {
    ...options,
    async onSpent(reported, outputBytes) {
      if (endpoint.scripted) return;
      usage = reported ?? estimate(requestTokens(request), tokensInBytes(outputBytes));
      if (usage.total_tokens > 0) await book(payer, endpoint, usage);
    },
  });
  return { reply, usage };
}

function estimate(input: number, output: number): Usage {
  return { input_tokens: input, output_tokens: output, total_tokens: input + output };
}

/** Needs no lease: the tokens are spent even if the run has been taken over, or its session deleted. */
function book({ runId, userId, isBesideRun }: Payer, { id: model, price }: ModelEndpoint, usage: Usage): Promise<void> {
  const cost = price && costOf(usage, price);
  const entry = { id: randomUUID(), userId, model, cost, ...countsOf(usage) };
  return retryWhileDatabaseDown(() =>
    transaction(async (tx) => {
      const [held, inserted] = await Promise.all([
        holdRun(tx, runId),
        tx.insert(tokenUsage).values(entry).onConflictDoNothing().returning({ id: tokenUsage.id }),
      ]);
      if (!held || inserted.length === 0) return;
      const { session, run } = held;
      const spent =
        cost === null
          ? { unpricedTokens: session.unpricedTokens + usage.total_tokens }
          : { cost: Number(((session.cost ?? 0) + cost).toFixed(12)) };
      await Promise.all([updateSession(tx, session, spent), isBesideRun || updateRun(held, plusUsage(run, usage))]);
      if (session.cost !== null)
        appendEvent(tx, { sessionId: session.id, runId: null }, "cost.updated", spendingOf(session));
    }),
  );
}
