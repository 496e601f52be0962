import { judge } from "@/lib/policy/judge";
import type { PolicyCall, PolicyContext, PolicyRule, Verdict } from "@/lib/policy/types";
import { unboundContext } from "@/lib/policy/unbound-context";
import { ruleActionSchema } from "@/lib/protocol/rules";

/** From the short form "deny shell git push". */
export function rule(written: string, more: Partial<PolicyRule> = {}): PolicyRule {
  const [action, tool = "", ...pattern] = written.split(" ");
  return {
    action: ruleActionSchema.parse(action),
    tool,
    pattern: pattern.join(" "),
    exact: false,
    scope: "user",
    ...more,
  };
}

export function contextWith(rules: (string | PolicyRule)[] = [], more: Partial<PolicyContext> = {}): PolicyContext {
  const compiled = rules.map((one) => (typeof one === "string" ? rule(one) : one));
  return unboundContext(compiled, { workspaceRoots: ["/workspace", "/srv/project"], ...more });
}

export function shell(command: string): PolicyCall {
  return { tool: "shell", arguments: { command } };
}

export function judgeLine(
  command: string,
  rules: (string | PolicyRule)[] = [],
  more: Partial<PolicyContext> = {},
): Verdict {
  return judge(shell(command), contextWith(rules, more));
}

/** One command a line. What a template cannot hold has a stand-in: ⏎ a line break, ´ a backtick, § a dollar sign. */
export function lines(text: string): string[] {
  return text
    .split("\n")
    .map((line) => line.trim().replaceAll("⏎", "\n").replaceAll("´", "`").replaceAll("§", "$"))
    .filter(Boolean);
}
