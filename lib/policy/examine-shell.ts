import { byPrecedence, isBinding, matching, type Part, part, restricts, type Trust } from "./part";
import { restrictedPath, workspacePath } from "./path-pattern";
import { indexOf, type RuleIndex } from "./rule-index";
import { isOption } from "./shell/arguments";
import { type Budget, scanning, withinBudget } from "./shell/budget";
import { dangerOf, FORCED_PUSH } from "./shell/dangers";
import { branchesOrPaths } from "./shell/discards";
import { Expansions } from "./shell/expansions";
import { pathFrom } from "./shell/folders";
import { FORK_BOMB, hardlineOf, isBlockDevice, WRITES_DEVICE } from "./shell/hardline";
import type { Command, Folders, Line, Unknown, Write } from "./shell/line";
import { hasWildcard, matchesNarrowly, spelledWords, withoutGitFolder } from "./shell/match-narrowly";
import { both, either, MAYBE, type Match, matchWidely, NO, YES } from "./shell/match-widely";
import { parseLine, tooComplex } from "./shell/parse";
import type { CommandPattern } from "./shell/pattern";
import { prefixOf } from "./shell/prefix";
import { pushTarget } from "./shell/push-target";
import { outsideReach } from "./shell/reach";
import { ReadOnlyCheck } from "./shell/read-only";
import { pathArguments } from "./shell/readers";
import { hasUnknownText, isDynamic } from "./shell/words";
import type { ShellRule } from "./shell-index";
import type { PolicyContext, PolicyRule } from "./types";

/** A step compares one word with one rule. A line of 1 KB cannot use so many, even against 5,000 rules. */
const MAX_STEPS = 10_000_000;

export function examineShell(source: string, context: PolicyContext, trusts: Trust): Part[] {
  const index = indexOf(context);
  const line = parseLine(source);
  const found = withinBudget(MAX_STEPS, (budget) => new LineExaminer(line, index, context, trusts, budget).parts()) ?? [
    unknownPart(tooComplex(source), index),
  ];
  const parts = found.length ? found : [part(source, { readOnly: context.sandboxed, contained: true })];

  // A rule whose pattern equals the whole line covers all of it, redirections and unknown parts included.
  const whole = matching(index.shell().forLine(source), trusts);
  if (!whole.allowedBy && !whole.restrictions.length) return parts;
  const unseen = whole.restrictions.filter((rule) => !parts.some((one) => one.restrictions.includes(rule)));
  return parts.map((one) => ({
    ...one,
    restrictions: [...one.restrictions, ...unseen],
    allowedBy: one.allowedBy ?? whole.allowedBy,
    unexamined: one.unexamined && (!whole.allowedBy || one.suspicions.length > 0),
  }));
}

/** The paths on whose existence the line's verdict depends. Whoever can look lists those that do in `existingPaths`. */
export function pathsInDoubt(source: string, { workspaceRoots }: PolicyContext): string[] {
  const paths = source.includes("checkout") ? parseLine(source).commands.flatMap(branchesOrPaths) : [];
  return [...new Set(paths.flatMap((path) => workspacePath(path, workspaceRoots) || []))];
}

/** The clones that the line pushes from. Whoever can look lists their remotes in `connectedRemotes`. */
export function clonesInDoubt(source: string, { workspaceRoots }: PolicyContext): string[] {
  const { commands } = source.includes("push") ? parseLine(source) : { commands: [] };
  const folders = commands.flatMap((command) => pushTarget(command, commands)?.folder ?? []);
  return [...new Set(folders.flatMap((folder) => workspacePath(folder, workspaceRoots) ?? []))];
}

function unknownPart({ text, span, cause }: Unknown, index: RuleIndex): Part {
  const unexamined = cause === "complexity";
  const { shell, read, write } = index.byKind;
  const suspected = (unexamined && [...shell, ...read, ...write].find(isBinding)) || index.shell().foremost;
  return part(text, { span, suspicions: suspected ? [suspected] : [], contained: cause === "expansion", unexamined });
}

/** The texts in a command that may name a file: its words, and their ends as in `--file=x`, `@x` and `HEAD:x`. */
function namedPaths(command: Command): string[] {
  const program = command.words.slice(0, 1).filter(({ text }) => text.includes("/"));
  return [...program, ...pathArguments(command), ...command.input.files].flatMap((word) => {
    const { text } = word;
    if (text.includes("://") && !text.startsWith("file:")) return [];
    if (/^--(exclude|ignore)/.test(text) || text.includes("\n")) return [];
    const end = text.slice(Math.max(text.lastIndexOf("="), text.lastIndexOf("@"), text.lastIndexOf(":")) + 1);
    const whole = isOption(word) ? [] : [text];
    return end === text || end === "" ? whole : [...whole, end];
  });
}

class LineExaminer {
  readonly #covers = new Map<Command, ShellRule>();
  readonly #elsewhere = new Map<ShellRule, Match>();
  readonly #isInside = (path: string): boolean => workspacePath(path, this.context.workspaceRoots) !== null;
  readonly #exists = (path: string): boolean =>
    this.context.existingPaths?.has(workspacePath(path, this.context.workspaceRoots) ?? "") ?? false;
  readonly #reachesOutside: (command: Command) => boolean;
  readonly #expansions: Expansions;
  readonly #readOnly: ReadOnlyCheck;
  /** Parts that only read as long as the rest of the line does. */
  readonly #needConfining: Part[] = [];

  constructor(
    readonly line: Line,
    readonly index: RuleIndex,
    readonly context: PolicyContext,
    readonly trusts: Trust,
    readonly budget: Budget,
  ) {
    this.#reachesOutside = outsideReach(line.commands, this.#isInside);
    this.#expansions = new Expansions(line);
    const asksOnPaths = index.byKind.read.some((rule) => rule.action === "ask");
    this.#readOnly = new ReadOnlyCheck(line.commands, this.#expansions, this.#isInside, asksOnPaths);
  }

  parts(): Part[] {
    const { commands, writes, unknowns, forkBombs } = this.line;
    const parts = [
      ...commands.map((command) => this.#command(command)),
      ...writes.map((write) => this.#write(write)),
      ...unknowns.map((unknown) => {
        if (unknown.cause === "complexity") this.budget.spend(this.context.rules.length);
        return unknownPart(unknown, this.index);
      }),
      ...forkBombs.map(({ text, span }) => part(text, { span, hardline: FORK_BOMB })),
    ];
    if (!parts.every((one) => one.readOnly)) for (const one of this.#needConfining) one.readOnly = false;
    return parts.sort((a, b) => (a.span?.start ?? 0) - (b.span?.start ?? 0));
  }

  #command(command: Command): Part {
    const candidates = this.index.shell().forCommand(command);
    const variants = command.words.some(isDynamic) ? this.#expansions.variantsOf(command.words) : null;
    this.budget.spend((variants?.length ?? 0) * (command.words.length + scanning(command.text.length)) * 8);
    const paths = (): string[] =>
      [command.words, ...(variants ?? [])].flatMap((words) => namedPaths({ ...command, words }));
    const restrictions = this.index.byKind.read.length ? this.#onPaths("read", paths(), command.folders) : [];
    this.budget.spend(candidates.length * (1 + (command.text.length >> 7)));
    const spelled = command.words.map((word) => word.value).join(" ");
    const isSpelled = (text: string): boolean => spelled.includes(text);
    const mayHide = command.words.some((word) => word.isGlob || isDynamic(word));
    let suspected: PolicyRule | undefined;
    for (const candidate of candidates) {
      const { rule, first } = candidate;
      const outranks = !suspected || byPrecedence(rule, suspected) < 0;
      // Of the rules that only an expansion could match, one is enough to ask.
      if (!restricts(rule) || !((mayHide && outranks) || first.literals.every(isSpelled))) continue;
      const match = this.#matchRestriction(candidate, command);
      if (match === YES) restrictions.push(rule);
      if (match === MAYBE && outranks) suspected = rule;
    }
    const { danger, possible } = this.#dangerOf(command);
    const cover = this.#cover(command, candidates, possible);
    if (cover) this.#covers.set(command, cover);
    // `npx vitest` and the `vitest` inside it are one command to a person, and one rule covers both.
    const ridesAlong = command.runner?.wordsToName === 0 && !possible;
    const readOnly = this.context.sandboxed ? this.#readOnly.of(command) : "no";
    const examined = part(command.text, {
      span: command.span,
      hardline: hardlineOf(command),
      restrictions,
      suspicions: suspected ? [suspected] : [],
      allowedBy: cover?.rule ?? null,
      readOnly: readOnly !== "no",
      danger,
      contained: true,
      prefix: possible
        ? null
        : prefixOf(ridesAlong && command.runner ? command.runner.command : withoutGitFolder(command, this.#isInside)),
    });
    if (readOnly === "if confined") this.#needConfining.push(examined);
    return examined;
  }

  /** A forced push through a connection asks as it leaves, with its refs on the card, so its command need not ask too. */
  #dangerOf(command: Command): ReturnType<typeof dangerOf> {
    const found = dangerOf(command, this.#reachesOutside, this.#exists);
    const { connectedRemotes, workspaceRoots, sandboxed } = this.context;
    const target =
      found.danger === FORCED_PUSH && sandboxed && connectedRemotes && pushTarget(command, this.line.commands);
    const folder = target ? workspacePath(target.folder, workspaceRoots) : null;
    const asksLater = target && folder !== null && connectedRemotes.get(folder)?.includes(target.remote);
    return asksLater ? { danger: null, possible: false } : found;
  }

  #match(pattern: CommandPattern, command: Command): Match {
    this.budget.spend(command.words.length * (1 + pattern.written.words.length / 4) + command.text.length / 64);
    return matchWidely(pattern, command);
  }

  #matchRestriction(candidate: ShellRule, command: Command): Match {
    const match = this.#match(candidate.first, command);
    if (match === NO || !candidate.others.length) return match;
    const elsewhere =
      this.#elsewhere.get(candidate) ??
      candidate.others
        .map((pattern) => this.line.commands.map((other) => this.#match(pattern, other)).reduce(either))
        .reduce(both);
    this.#elsewhere.set(candidate, elsewhere);
    return both(match, elsewhere);
  }

  #cover(command: Command, candidates: ShellRule[], mayBeDangerous: boolean): ShellRule | undefined {
    const mayCover = ({ first }: ShellRule): boolean => !mayBeDangerous || !hasWildcard(first);
    // A rule for `sudo apt update` also covers the `apt update` inside it. One for `timeout *` covers no inner command.
    const outer = command.runner && this.#covers.get(command.runner.command);
    if (outer && command.runner && mayCover(outer)) {
      if (!hasWildcard(outer.first) || spelledWords(outer.first).length >= command.runner.wordsToName) return outer;
    }
    const spellings = [...new Set([command, withoutGitFolder(command, this.#isInside)])];
    return candidates.find((candidate) => {
      const { rule, first, others } = candidate;
      return (
        !restricts(rule) &&
        !others.length &&
        this.trusts(rule) &&
        spellings.some((spelling) => matchesNarrowly(first, spelling)) &&
        mayCover(candidate)
      );
    });
  }

  #write({ text, span, target, folders }: Write): Part {
    const allowing = (folder: string): PolicyRule[] => {
      const path = workspacePath(pathFrom(folder, target.text), this.context.workspaceRoots);
      if (path === null || target.isGlob || hasUnknownText(path)) return [];
      return this.index.forPath("write", path, false).filter((rule) => !restricts(rule) && this.trusts(rule));
    };
    // After a `cd` that may have failed, the rule must cover the file wherever the shell is.
    const [likely = [], ...possible] = folders.map(allowing);
    return part(text, {
      span,
      hardline: isBlockDevice(target.text, folders) ? WRITES_DEVICE : null,
      restrictions: [
        ...this.#onPaths("write", [target.text], folders),
        ...this.#onPaths("read", [target.text], folders),
      ],
      allowedBy: likely.find((rule) => possible.every((rules) => rules.includes(rule))) ?? null,
      contained: true,
    });
  }

  /** A word may name a file or a folder, while a redirection always names a file. */
  #onPaths(kind: "read" | "write", texts: string[], [folder = "."]: Folders): PolicyRule[] {
    const found = new Set<PolicyRule>();
    for (const text of new Set(texts)) {
      this.budget.spend(scanning(this.index.byKind[kind].length) * (1 + text.length / 256));
      const path = restrictedPath(pathFrom(folder, text), this.context.workspaceRoots);
      for (const rule of this.index.forPath(kind, path, kind === "read")) found.add(rule);
    }
    return [...found].filter(restricts);
  }
}
