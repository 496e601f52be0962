import * as z from "zod";
import { type Decision, decisionSchema } from "@/lib/protocol/approvals";
import type { AuditEntry } from "@/lib/protocol/audit";
import { argumentsSchema, type CallArguments, type Person, personSchema } from "@/lib/protocol/common";
import { type RuleSummary, ruleSummarySchema } from "@/lib/protocol/rules";
import { factsOf } from "@/lib/protocol/tools";

const detailsSchema = z.object({
  owner_id: z.string(),
  owner_name: z.string().optional(),
  decision: decisionSchema.optional(),
  agreed: z.array(personSchema).default([]),
  comment: z.string().nullish(),
  rule: ruleSummarySchema.nullish(),
  settled_by: ruleSummarySchema.optional(),
  asked_because: z.string().optional(),
  edited_arguments: argumentsSchema.optional(),
  original: z.object({ command: z.string() }).optional(),
  effects: z.object({ summary: z.string() }).optional(),
});

const DECISIONS: Record<Decision, { outcome: "Approved" | "Denied"; remembered?: string }> = {
  once: { outcome: "Approved" },
  session: { outcome: "Approved", remembered: "Allowed for the rest of the session" },
  always_command: { outcome: "Approved", remembered: "Allowed from now on" },
  always_prefix: { outcome: "Approved", remembered: "Allowed from now on, with its like" },
  deny: { outcome: "Denied" },
  deny_always: { outcome: "Denied", remembered: "Denied from now on" },
  deny_command: { outcome: "Denied", remembered: "Denied from now on" },
};

/** Who decided what, for whom, and under which rule. */
export interface ApprovalRow {
  /** Undefined unless it was decided. */
  outcome?: "Approved" | "Denied";
  /** All who agreed, or the one who decided. Empty when the server acted. */
  by: string[];
  owner?: string;
  command: string | null;
  editedFrom: string | null;
  rule: RuleSummary | null;
  notes: string[];
}

function commandOf(tool: string | null, given: CallArguments): string {
  const { subject } = factsOf(tool ?? "");
  return subject ? String(given[subject]) : JSON.stringify(given);
}

/** Entries are never rewritten, and the first release's have no owner's name, and list an edited call as it was asked. */
export function approvalRowOf(entry: AuditEntry, people: Person[]): ApprovalRow | null {
  const details = entry.action.startsWith("approval.") && detailsSchema.safeParse(entry.details).data;
  if (!details) return null;
  const { outcome, remembered } = details.decision ? DECISIONS[details.decision] : {};
  const { edited_arguments: edited, original, comment } = details;
  const isListedAsAsked = edited && !original;
  const deciders = outcome === "Approved" && entry.actor && details.agreed.length ? details.agreed : [entry.actor];
  const isSettled = outcome && !entry.actor;
  const rule = (isSettled ? details.settled_by : details.rule) ?? null;
  const reason = isSettled ? comment : details.asked_because;
  return {
    outcome,
    by: deciders.flatMap((person) => person?.name ?? []),
    owner: details.owner_name ?? people.find(({ id }) => id === details.owner_id)?.name,
    command: isListedAsAsked ? commandOf(entry.tool, edited) : entry.command,
    editedFrom: isListedAsAsked ? entry.command : (original?.command ?? null),
    rule,
    notes: [details.effects?.summary, !rule && reason, remembered, !isSettled && comment && `“${comment}”`].flatMap(
      (note) => note || [],
    ),
  };
}
