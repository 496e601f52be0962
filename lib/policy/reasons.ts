import { cutTo } from "@/lib/text/cut";
import type { Part } from "./part";
import type { Danger } from "./shell/dangers";
import type { PolicyRule } from "./types";

const MAX_QUOTED = 80;

/** Text from a call or a rule, cut to fit in a sentence. */
export function quoted(text: string): string {
  const line = readable(text.slice(0, 4 * MAX_QUOTED))
    .replace(/\s+/g, " ")
    .trim();
  return `“${cutTo(MAX_QUOTED, line)}”`;
}

/** Without the markers that stand for expansions in text that was parsed twice. */
export function readable(text: string): string {
  return text.replaceAll("\uE000", "…").replaceAll("\uE001", "~");
}

const OWNERS = { team: "team", user: "personal", session: "session" } as const;

function named(rule: PolicyRule, kind = "rule"): string {
  const subject = rule.tool === "shell" ? rule.pattern : `${rule.tool} ${rule.pattern}`;
  return `the ${OWNERS[rule.scope]} ${kind} ${quoted(subject)}`;
}

function noted(sentence: string, { note }: PolicyRule): string {
  return note ? `${sentence} Note: ${note}` : sentence;
}

export const SPLIT_IT = "Split it into simpler commands.";

/** The sentences of a verdict. Both the person and the model read them. */
export const reasons = {
  hardline: ({ text, hardline }: Part): string =>
    `${quoted(text)} ${hardline}. No rule, mode or person can allow that.`,
  memory: "A memory steers later sessions, so a person approves each one.",
  inScript: (path: string, text: string): string => `The script ${quoted(path)} runs ${quoted(text)}.`,
  denied: (rule: PolicyRule): string => noted(`Denied by ${named(rule)}.`, rule),
  asked: (rule: PolicyRule): string => noted(`It matches ${named(rule, "ask rule")}.`, rule),
  suspected: (rule: PolicyRule): string =>
    noted(
      `Part of the line cannot be known before it runs, and might match ${named(rule, `${rule.action} rule`)}.`,
      rule,
    ),
  tooComplex: (rule: PolicyRule): string =>
    `The line is too complex to check against ${named(rule, `${rule.action} rule`)}. ${SPLIT_IT}`,
  allowed: (rule: PolicyRule): string => noted(`Allowed by ${named(rule)}.`, rule),
  dangerous: ({ description }: Danger): string => `${description}, so it needs approval unless a rule spells it out.`,
  uncovered: (subject: string, others: number): string =>
    `No rule allows ${subject}${others > 0 ? ` or ${others} other ${others === 1 ? "part" : "parts"} of the line` : ""}.`,
  outside: ({ text, outside }: Part): string => {
    if (outside?.unseen)
      return `Holdpoint cannot see what a command does with ${quoted(text)}, so each use ${outside.reviewers ? "needs a review" : "asks"}.`;
    return outside?.reviewers
      ? `No team rule allows ${quoted(text)}, and changes through ${outside.connection} need a review.`
      : `No rule allows ${quoted(text)}, which acts outside the sandbox.`;
  },
  plan: "Plan mode allows only calls that change nothing.",
  loop: "The same call has given the same result three times running.",
  yolo: "Yolo mode allows whatever no rule holds back.",
  readOnly: "It only reads.",
  sandbox: "Auto mode allows what stays in the sandbox and is not dangerous.",
  staged: "Guarded mode lets it run, and judges its changes before they land.",
  unstaged: "It stays in the session's own sandbox and is not dangerous.",
  losesNothing: "Its changes lose nobody's work.",
  losesWork: "Its changes would lose work that this session did not make.",
  runsForOthers: "Its changes would have git run a program in a folder that others use.",
  unexamined: "The call is malformed, or too long or deeply nested to examine, so a person must look at it.",
  network: "No team rule allows this host, so it needs a reviewer.",
  no_sandbox: "Commands run without a sandbox on this server, so an admin must review this one.",
};
