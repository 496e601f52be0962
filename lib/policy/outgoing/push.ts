import { connectionPart } from "@/lib/policy/connection";
import { type Part, restricts, type Trust } from "@/lib/policy/part";
import { indexOf } from "@/lib/policy/rule-index";
import { type Danger, FORCED_PUSH } from "@/lib/policy/shell/dangers";
import { matchWidely, YES } from "@/lib/policy/shell/match-widely";
import { parseLine } from "@/lib/policy/shell/parse";
import type { PolicyContext, PolicyRule } from "@/lib/policy/types";
import { fitsPattern } from "@/lib/policy/wildcard";
import { describeSecrets } from "@/lib/protocol/files";
import { branchOf, type PushArguments, type PushedRef } from "@/lib/protocol/outgoing";
import { shellWord } from "@/lib/text/shell-word";
import { rulesOnRequest } from "./request";

type Change = PushedRef["change"];

const DANGERS: Partial<Record<Change, Danger>> = {
  force: FORCED_PUSH,
  delete: { key: "git_delete_ref", description: "Deletes a branch or tag on the remote", inWorkspace: false },
  unproven: { key: "git_unproven_push", description: "May overwrite history on the remote", inWorkspace: false },
};

function dangerOf({ change, secrets }: PushedRef): Danger | undefined {
  const danger = DANGERS[change];
  if (!secrets?.length) return danger;
  const description = `${danger ? `${danger.description}, and sends` : "Sends"} ${describeSecrets(secrets)}`;
  return { key: danger?.key ?? "git_push_secret", description, inWorkspace: false };
}

/** A push that is not shown to be a fast-forward must not slip past a rule against forcing. */
const FLAGS: Partial<Record<Change, string>> = { force: "--force", unproven: "--force", delete: "--delete" };

function matches(rule: PolicyRule, connection: string, { ref, change }: PushedRef): boolean {
  const [, name, branch = ""] = /^(?:([^:]*):)?(.*)$/s.exec(rule.pattern.trim()) ?? [];
  const takes = (pattern: string, text: string): boolean => fitsPattern(pattern, rule.exact, text);
  if (name !== undefined && !takes(name, connection)) return false;
  if (restricts(rule)) {
    const spellings = [ref, ref.replace(/^refs\/(heads|tags|for)\//, "")];
    return spellings.some((spelling) => takes(branch.toLowerCase(), spelling.toLowerCase()));
  }
  // An exact rule is what a card remembers of an ordinary push, and its author never meant a forced one.
  if (DANGERS[change] && (rule.exact || rule.pattern.includes("*"))) return false;
  return takes(branch, branchOf(ref)) || (branch.startsWith("refs/") && takes(branch, ref));
}

/** The deny and ask rules on the `git push` that a person would type for this ref. */
function shellRestrictions({ ref, change }: PushedRef, context: PolicyContext): PolicyRule[] {
  const branch = shellWord(branchOf(ref));
  const [command] = parseLine(`git push ${FLAGS[change] ?? ""} origin ${branch}`).commands;
  if (!command) return [];
  return indexOf(context)
    .shell()
    .forCommand(command)
    .filter(({ rule, first, others }) => restricts(rule) && !others.length && matchWidely(first, command) === YES)
    .map(({ rule }) => rule);
}

/** One part for each ref. `connection` is empty for a repository that is reached without one. */
export function examinePush(
  push: PushArguments,
  context: PolicyContext,
  trusts: Trust,
  more: PolicyRule[] = [],
): Part[] {
  const { connection, repository, refs, options } = push;
  const url = `${repository}/git-receive-pack`;
  const onRequest = connection ? rulesOnRequest({ connection, method: "POST", url }, context).filter(restricts) : [];
  // An option can make the server do more, such as merge the branch, so only a person can allow a push that has one.
  const counts: Trust = (rule) => trusts(rule) && !options?.length;
  return refs.map((pushed) => {
    const onPush = indexOf(context).byKind.push.filter((rule) => matches(rule, connection, pushed));
    const rules = [...onPush, ...shellRestrictions(pushed, context), ...onRequest, ...more];
    const text = `${connection && `${connection}:`}${branchOf(pushed.ref)}`;
    const prefix = /^[^*]+\//.exec(text)?.[0] ?? null;
    const known = { connection: connection || null, rules, danger: dangerOf(pushed), prefix };
    return connectionPart(text, known, context, (rule) => counts(rule) && !pushed.secrets?.length);
  });
}

export function pushPatternProblem(pattern: string): string | null {
  const isSound = /^([a-z\d_*-]+:)?[^\s:?[\\^~+-][^\s:?[\\^~]*$/.test(pattern.trim());
  return isSound ? null : "must be a branch such as main or agent/*, with a connection's name first as in github:main";
}
