import { byPrecedence, restricts } from "./part";
import { type Command, hasUnknownProgram } from "./shell/line";
import { type CommandPattern, shellPattern } from "./shell/pattern";
import { isDynamic } from "./shell/words";
import type { PolicyRule } from "./types";

export interface ShellRule {
  rule: PolicyRule;
  first: CommandPattern;
  /** The rest of a pattern such as `curl * | sh`. */
  others: CommandPattern[];
}

/** Stands for a wildcard program, and for the keyword of a pattern that has none. */
const ANY = "*";

/** Finds the few shell rules that could match, by program and then by a word that the command must hold. */
export class ShellIndex {
  readonly #byProgram = new Map<string, Map<string, ShellRule[]>>();
  readonly #everyRule = new Map<string, ShellRule[]>();
  readonly #byText = new Map<string, PolicyRule[]>();
  readonly #onEveryLine: PolicyRule[] = [];
  readonly #all: ShellRule[] = [];
  /** The deny or ask rule to name when nothing is known of a command. */
  readonly foremost: PolicyRule | undefined;

  constructor(rules: PolicyRule[]) {
    this.foremost = rules.filter(restricts).sort(byPrecedence)[0];
    for (const rule of rules) {
      if (rule.exact || !rule.pattern.includes("*"))
        append(this.#byText, rule.exact ? rule.pattern : rule.pattern.trim(), rule);
      else if (rule.pattern === "*" && restricts(rule)) this.#onEveryLine.push(rule);
      if (rule.exact && !restricts(rule)) continue;
      this.#add(rule, rule.pattern);
      // Other tools write "with any arguments" as `docker push:*`.
      if (restricts(rule) && !rule.exact && /[^\s:]:\*$/.test(rule.pattern)) this.#add(rule, rule.pattern.slice(0, -2));
    }
  }

  #add(rule: PolicyRule, pattern: string): void {
    const { commands } = shellPattern(pattern, rule.exact);
    const [first] = commands;
    if (!first) return;
    const program = first.program.length > 1 ? ANY : first.written.program;
    const byKeyword = this.#byProgram.get(program) ?? new Map();
    this.#byProgram.set(program, byKeyword);
    const compiled = { rule, first, others: commands.slice(1) };
    append(byKeyword, first.keyword ?? ANY, compiled);
    this.#all.push(compiled);
  }

  forCommand(command: Command): ShellRule[] {
    if (hasUnknownProgram(command)) return this.#all;
    if (command.words.some((word) => word.isGlob || isDynamic(word))) return this.#everyRuleFor(command.program);
    const found: ShellRule[] = [];
    for (const program of new Set([command.program, ANY])) {
      const byKeyword = this.#byProgram.get(program);
      if (!byKeyword) continue;
      const keywords = new Set([...command.words.map((word) => word.value), ANY]);
      for (const keyword of keywords) for (const rule of byKeyword.get(keyword) ?? []) found.push(rule);
    }
    return found;
  }

  /** For a command that could hold any word. It is kept, since a line may have many such. */
  #everyRuleFor(program: string): ShellRule[] {
    const groups = (name: string): ShellRule[][] => [...(this.#byProgram.get(name)?.values() ?? [])];
    const rules = this.#everyRule.get(program) ?? [...new Set([program, ANY])].flatMap(groups).flat();
    this.#everyRule.set(program, rules);
    return rules;
  }

  /** The rules that are this very line, and those that hold back every line, even one with no command. */
  forLine(line: string): PolicyRule[] {
    return [...(this.#byText.get(line) ?? []), ...this.#onEveryLine];
  }
}

function append<T>(groups: Map<string, T[]>, key: string, item: T): void {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}
