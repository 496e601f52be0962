import { hostMatcher } from "./host-pattern";
import { restricts } from "./part";
import { pathMatcher } from "./path-pattern";
import { type CommandPattern, shellPattern } from "./shell/pattern";
import type { PolicyContext, PolicyRule } from "./types";
import { fits } from "./wildcard";

/** The values of `tool` whose pattern says more than `*`. */
const PATTERN_KINDS = ["shell", "read", "write", "network"] as const;
type Kind = (typeof PATTERN_KINDS)[number];

export interface ShellRule {
  rule: PolicyRule;
  first: CommandPattern;
  /** The rest of a pattern such as `curl * | sh`. */
  others: CommandPattern[];
}

function once<T>(create: () => T): () => T {
  let value: T | undefined;
  return () => {
    value ??= create();
    return value;
  };
}

/** The rules in force, sorted by what they cover. Each kind is compiled when a call first needs it. */
export class RuleIndex {
  readonly byKind: Record<Kind, PolicyRule[]> = { shell: [], read: [], write: [], network: [] };
  readonly #byName: PolicyRule[] = [];

  constructor(
    rules: readonly PolicyRule[],
    readonly now: Date,
  ) {
    for (const rule of rules) {
      if (rule.expiresAt && rule.expiresAt <= now) continue;
      const kind = PATTERN_KINDS.find((name) => name === rule.tool);
      (kind ? this.byKind[kind] : this.#byName).push(rule);
      if (!rule.tool.includes("*")) continue;
      for (const name of PATTERN_KINDS) if (fits(rule.tool.split("*"), name)) this.byKind[name].push(rule);
    }
  }

  readonly read = once(() => this.byKind.read.map((rule) => ({ rule, matches: pathMatcher(rule) })));
  readonly write = once(() => this.byKind.write.map((rule) => ({ rule, matches: pathMatcher(rule) })));
  readonly network = once(() => this.byKind.network.map((rule) => ({ rule, matches: hostMatcher(rule) })));

  readonly #shell = once(() => {
    const all: ShellRule[] = [];
    const byProgram = new Map<string, ShellRule[]>();
    const byText = new Map<string, PolicyRule[]>();
    for (const rule of this.byKind.shell) {
      if (rule.exact || !rule.pattern.includes("*")) append(byText, rule.pattern.trim(), rule);
      if (rule.exact && rule.action === "allow") continue;
      const [first, ...others] = shellPattern(rule.pattern, rule.exact).commands;
      if (!first) continue;
      const compiled = { rule, first, others };
      all.push(compiled);
      append(byProgram, first.program.length > 1 ? "*" : first.written.program, compiled);
    }
    const onEveryLine = this.byKind.shell.filter((rule) => restricts(rule) && rule.pattern === "*" && !rule.exact);
    return { all, byProgram, byText, onEveryLine };
  });

  /** The shell rules that could match a program; with null, any program. */
  forProgram(program: string | null): ShellRule[] {
    const { all, byProgram } = this.#shell();
    if (program === null) return all;
    return [...(byProgram.get(program) ?? []), ...(byProgram.get("*") ?? [])];
  }

  /** The shell rules that are this very line, and those that hold back every line, even one with no command. */
  forLine(line: string): PolicyRule[] {
    const { byText, onEveryLine } = this.#shell();
    return [...(byText.get(line.trim()) ?? []), ...onEveryLine];
  }

  /** The rules that name a tool itself. `text` is what an exact one must equal. */
  forTool(tool: string, text: string): PolicyRule[] {
    return this.#byName.filter((rule) => fits(rule.tool.split("*"), tool) && (!rule.exact || rule.pattern === text));
  }
}

function append<T>(groups: Map<string, T[]>, key: string, item: T): void {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}

const indexes = new WeakMap<readonly PolicyRule[], RuleIndex>();

export function indexOf({ rules, now }: PolicyContext): RuleIndex {
  const known = indexes.get(rules);
  if (known?.now === now) return known;
  const index = new RuleIndex(rules, now);
  indexes.set(rules, index);
  return index;
}
