import { and, asc, eq, inArray, sql } from "drizzle-orm";
import type { Queryable } from "@/db/client";
import { prebuilt } from "@/db/prebuilt";
import { calls } from "@/db/schema/sessions";
import { branchOf, ownBranchOf, type PushArguments } from "@/lib/protocol/outgoing";

const readPushes = prebuilt((q) =>
  q
    .select({ name: calls.name, given: calls.arguments })
    .from(calls)
    .where(
      and(
        eq(calls.sessionId, sql.placeholder("sessionId")),
        inArray(calls.name, ["push", "pull_request"]),
        eq(calls.status, "ok"),
      ),
    )
    .orderBy(asc(calls.position)),
);

const bare = (address: string): string => address.replace(/(\.git)?\/*$/, "");

/**
 * Where a pull request's commits go unless it names a branch: to the one that the session last pushed to, among those
 * that it made or proposed. A branch that was there before may be the very one to merge into.
 */
export async function pushedBranchOf(q: Queryable, sessionId: string, repository: string): Promise<string> {
  const fallback = ownBranchOf(sessionId);
  /** Oldest first. */
  const own = new Set([fallback]);
  for (const { name, given } of await readPushes(q, { sessionId })) {
    if (name === "pull_request") {
      const branch = typeof given.branch === "string" && given.branch.trim();
      if (branch) own.delete(branch);
      if (branch) own.add(branch);
      continue;
    }
    const push = given as PushArguments;
    if (bare(push.repository) !== bare(repository)) continue;
    for (const { ref, change } of push.refs.filter(({ ref }) => ref.startsWith("refs/heads/"))) {
      const wasOwn = own.delete(branchOf(ref));
      if (change === "create" || (wasOwn && change !== "delete")) own.add(branchOf(ref));
    }
  }
  return [...own].at(-1) ?? fallback;
}
