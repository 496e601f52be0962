import { userById } from "@/lib/accounts/users";
import { audit } from "@/lib/audit/audit";
import { describeCall } from "@/lib/policy/describe";
import type { Verdict } from "@/lib/policy/types";
import type { ApprovalRequest } from "@/lib/protocol/approvals";
import type { CallArguments, Person } from "@/lib/protocol/common";
import { summaryOf } from "@/lib/protocol/rules";
import { type HeldRun, turnIdOf } from "@/lib/runs/runs";

const FILES_AUDITED = 20;

/** What a person put in the place of the call on the card, and how that was judged. */
export interface Edit {
  arguments: CallArguments;
  verdict: Verdict;
}

interface Happening {
  action: string;
  actor: Person | null;
  details?: Record<string, unknown>;
  edit?: Edit;
}

/** The log outlives the session and is read by admins, so it names the files and holds none of their text. */
function withoutDiffs({ effects }: ApprovalRequest): ApprovalRequest["effects"] {
  if (!effects?.files) return effects;
  const files = effects.files.slice(0, FILES_AUDITED).map(({ path, change }) => ({ path, change }));
  return { ...effects, outline: undefined, files, more: (effects.more ?? 0) + effects.files.length - files.length };
}

/** Each entry says by itself who decided what, for whom, and under which rule. An edited call is listed as it will run. */
export async function auditApproval(
  { tx, run, session }: HeldRun,
  request: ApprovalRequest,
  { action, actor, details, edit }: Happening,
): Promise<void> {
  const { tool } = request;
  const asked = { command: request.command, arguments: request.arguments, rule: request.rule };
  const call = edit
    ? {
        command: describeCall({ tool, arguments: edit.arguments }),
        arguments: edit.arguments,
        rule: edit.verdict.rule && summaryOf(edit.verdict.rule),
      }
    : asked;
  audit(tx, {
    actor,
    action,
    sessionId: session.id,
    runId: turnIdOf(run),
    tool,
    command: call.command,
    arguments: call.arguments,
    details: {
      approval_id: request.approval_id,
      call_id: request.call_id,
      owner_id: session.userId,
      owner_name: (await userById(tx, session.userId)).name,
      rule: call.rule,
      asked_because: request.reason,
      uses: request.uses,
      effects: withoutDiffs(request),
      edited_arguments: edit?.arguments,
      original: edit && asked,
      ...details,
    },
  });
}
