import * as z from "zod";
import { db } from "@/db/client";
import { usableConnections } from "@/lib/connections/connections";
import { runJob } from "@/lib/files/thread/pool";
import { judgeInWorkspace, sessionContextOf, withWorkspaceFacts } from "@/lib/gate/session-context";
import { describeCall } from "@/lib/policy/describe";
import { explain, problemAmong } from "@/lib/policy/trial";
import type { PolicyCall, PolicyContext, PolicyRule, Verdict } from "@/lib/policy/types";
import { unboundContext } from "@/lib/policy/unbound-context";
import { asPolicyRule, problemOf } from "@/lib/policy/validate";
import { type Actor, LIMITS } from "@/lib/protocol/common";
import { AppError, parseInput } from "@/lib/protocol/errors";
import { pushArgumentsSchema, requestArgumentsSchema } from "@/lib/protocol/outgoing";
import type { CheckBody, CheckResult } from "@/lib/protocol/policy";
import type { RuleDraft } from "@/lib/protocol/rules";
import { factsOf } from "@/lib/protocol/tools";
import { rulesInForce } from "@/lib/rules/rules";
import { ownSession } from "@/lib/services/sessions/access";
import { readSettings } from "@/lib/settings/settings";

/** Up to these, the work takes a few milliseconds, which is less than a thread takes to start. */
const FEW_RULES = 100;
const SHORT_CALL = 1024;

/** Says what would happen to a call. It runs nothing and counts no hit. */
export async function checkCall(actor: Actor, body: CheckBody): Promise<CheckResult> {
  const call = { tool: body.tool, arguments: body.arguments };
  refuseMalformed(call);
  const given = { ...(body.mode && { mode: body.mode }), ...(body.rules && { rules: await draftRules(body.rules) }) };
  const withDraft = draftAmong(body);
  if (body.session_id) {
    const context = await sessionContextOf(db(), await ownSession(db(), actor, body.session_id));
    const policy = withDraft({ ...(await withWorkspaceFacts(call, context)), ...given });
    const followsLinks = factsOf(call.tool).subject === "file_path" || call.tool === "sql";
    return resultOf(call, policy, followsLinks ? await judgeInWorkspace(call, { ...context, policy }) : undefined);
  }
  const rules = given.rules ?? (await rulesInForce(db(), { userId: actor.id, sessionId: null }));
  const membersMayAllowHosts = (await readSettings(db())).members_may_allow_hosts;
  const connections = await usableConnections(db(), actor.id);
  const policy = unboundContext(rules, { role: actor.role, membersMayAllowHosts, connections, ...given });
  return resultOf(call, withDraft(policy));
}

/** The draft comes first, so that it is the one named where a stored rule says the same. */
function draftAmong({ draft, replaces }: CheckBody): (policy: PolicyContext) => PolicyContext {
  const problem = draft && problemOf(draft);
  if (problem) throw new AppError("validation", problem);
  const drafts = draft?.enabled ? [asPolicyRule(draft)] : [];
  return (policy) => ({
    ...policy,
    rules: [...drafts, ...policy.rules.filter(({ id }) => !replaces || id !== replaces)],
  });
}

function resultOf(call: PolicyCall, policy: PolicyContext, known?: Verdict): Promise<CheckResult> {
  const isQuick = policy.rules.length <= FEW_RULES && describeCall(call).length <= SHORT_CALL;
  return isQuick ? explain(call, policy, known) : runJob("explain", [call, policy, known]);
}

export async function draftRules(drafts: RuleDraft[]): Promise<PolicyRule[]> {
  const isQuick = drafts.length <= FEW_RULES && drafts.every(({ examples }) => !examples);
  const problem = isQuick ? problemAmong(drafts) : await runJob("problemAmong", [drafts]);
  if (problem) throw new AppError("validation", problem);
  return drafts.filter(({ enabled }) => enabled).map(asPolicyRule);
}

function refuseMalformed({ tool, arguments: given }: PolicyCall): void {
  if (tool === "sql" && typeof given.connection !== "string")
    throw new AppError("validation", "arguments.connection: must be a connection's name");
  if (tool === "request" || tool === "push") {
    const schema = tool === "push" ? pushArgumentsSchema : requestArgumentsSchema;
    parseInput(z.object({ arguments: schema }), { arguments: given });
  }
  const key = factsOf(tool).subject;
  if (!key) return;
  const subject = given[key];
  if (typeof subject !== "string") throw new AppError("validation", `arguments.${key}: must be text`);
  if (Buffer.byteLength(subject) > LIMITS.commandBytes) {
    throw new AppError("validation", `arguments.${key}: must be at most ${LIMITS.commandBytes / 1024} KiB`);
  }
}
