import type { ApprovalRequest } from "@/lib/protocol/approvals";
import { factsOf } from "@/lib/protocol/tools";

/** Equal for calls that ask the same people the same kind of thing, so that a dangerous one never hides among the rest. */
function likenessOf({ reply_id, tool, staged, pattern_key, reviewers, admin_review }: ApprovalRequest): string {
  const kind = factsOf(tool).ruleTool === "write" ? "write" : tool;
  return JSON.stringify([reply_id, kind, staged, pattern_key, reviewers, admin_review]);
}

/** The waiting calls that can share a decision, each set under the id of its last approval. */
export function likeCalls(waiting: ApprovalRequest[]): Map<string, ApprovalRequest[]> {
  const sets = new Map<string, ApprovalRequest[]>();
  for (const request of waiting.filter(({ reply_id }) => reply_id)) {
    const likeness = likenessOf(request);
    sets.set(likeness, [...(sets.get(likeness) ?? []), request]);
  }
  const several = [...sets.values()].filter((set) => set.length > 1);
  return new Map(several.map((set) => [set.at(-1)?.approval_id ?? "", set]));
}
