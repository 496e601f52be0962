import { isOption, names, splitArguments, tailOf } from "./arguments";
import { GIT_VALUED_OPTIONS } from "./inner";
import { literalWord, type Word } from "./words";

export type Token =
  /** `whole` takes the word for one option, and `letters` for a cluster of short ones. */
  | { kind: "option"; word: Word; whole: Flag; letters: Flag[] }
  | { kind: "plain"; word: Word; couldBeValue: boolean; afterDashes: boolean };

export interface Flag {
  name: string;
  /** What its value is, if it takes one. */
  value: Word | undefined;
  takesValue: boolean;
}

/** What is known of one program's options. */
export interface Dialect {
  /** The long options that each short one stands for. */
  longNames: Map<string, string[]>;
  /** Options that certainly take a value. */
  valued: Set<string>;
  /** Long options may be cut short. */
  abbreviates: boolean;
  /** `-name` is one option and not a cluster. */
  singleDash: boolean;
}

function dialect(aliases: string, valued = ""): Dialect {
  const pairs = names(aliases).map((alias): [string, string[]] => {
    const [short, longs = ""] = alias.split("=");
    return [`-${short}`, longs.split("+").map((long) => `--${long}`)];
  });
  return { longNames: new Map(pairs), valued: new Set(names(valued)), abbreviates: true, singleDash: false };
}

const git = (aliases: string, valued = ""): Dialect => dialect(`f=force q=quiet v=verbose ${aliases}`, valued);
const MESSAGE = "-m --message";
const UNKNOWN_DIALECT: Dialect = { ...dialect(""), abbreviates: false };
const ANY_GIT = git("");

const DIALECTS = new Map<string, Dialect>([
  ["rm", dialect("r=recursive R=recursive f=force d=dir v=verbose i=interactive")],
  ...names("chmod chown chgrp").map((name): [string, Dialect] => [name, dialect("R=recursive")]),
  ...names("find terraform tofu go java openssl ffmpeg gcc xcodebuild").map((name): [string, Dialect] => [
    name,
    { ...UNKNOWN_DIALECT, singleDash: true },
  ]),
  ["git push", git("d=delete n=dry-run u=set-upstream o=push-option", "-o --push-option")],
  [
    "git branch",
    git("d=delete D=delete+force m=move M=move+force c=copy C=copy+force a=all r=remotes u=set-upstream-to"),
  ],
  ["git commit", git("n=no-verify a=all m=message s=signoff S=gpg-sign F=file p=patch e=edit", `${MESSAGE} -F --file`)],
  ["git tag", git("d=delete a=annotate m=message s=sign l=list", MESSAGE)],
  ["git merge", git("m=message s=strategy X=strategy-option", MESSAGE)],
  ["git stash", git("m=message u=include-untracked a=all k=keep-index p=patch", MESSAGE)],
  ["git clean", git("n=dry-run i=interactive e=exclude", "-e --exclude")],
  ["git add", git("A=all u=update n=dry-run p=patch i=interactive N=intent-to-add")],
  ["git rebase", git("i=interactive x=exec s=strategy X=strategy-option")],
  ["git checkout", git("p=patch m=merge t=track d=detach")],
  ["git switch", git("c=create C=force-create d=detach m=merge t=track")],
  ["git restore", git("S=staged W=worktree s=source p=patch")],
  ["git pull", git("r=rebase p=prune t=tags")],
  ["git fetch", git("p=prune t=tags")],
]);

export interface Reading {
  dialect: Dialect;
  tokens: Token[];
}

/** Reads the arguments of a command or of a pattern, so that the two can be compared whatever their spelling. */
export function readArguments(program: string, args: Word[]): Reading {
  if (program !== "git") {
    const known = DIALECTS.get(program) ?? UNKNOWN_DIALECT;
    return { dialect: known, tokens: tokenize(args, known) };
  }
  // Git's own options are all known, so `git --no-pager stash push` is not taken for a push.
  const { options, operands } = splitArguments(args, GIT_VALUED_OPTIONS, true);
  const known = DIALECTS.get(`git ${operands[0]?.text}`) ?? ANY_GIT;
  const own = options.flatMap(({ name, value }): Token[] => [
    optionToken(name, value),
    ...(value?.splits ? [{ kind: "plain", word: value, couldBeValue: true, afterDashes: false } as const] : []),
  ]);
  const rest = tokenize(operands, known);
  return { dialect: known, tokens: [...own, ...rest, ...(operands[0]?.text === "push" ? refspecFlags(rest) : [])] };
}

function optionToken(name: string, value?: Word): Token {
  return { kind: "option", word: literalWord(name), whole: { name, value, takesValue: Boolean(value) }, letters: [] };
}

/** To `git push`, `+main` means --force and `:main` means --delete. */
function refspecFlags(tokens: Token[]): Token[] {
  return tokens
    .filter(({ kind, word }) => kind === "plain" && /^[+:]./.test(word.text))
    .map(({ word }) => optionToken(word.text.startsWith("+") ? "--force" : "--delete"));
}

function tokenize(args: Word[], known: Dialect): Token[] {
  const tokens: Token[] = [];
  let afterDashes = false;
  let couldBeValue = false;
  for (let index = 0, word = args[0]; word; word = args[++index]) {
    if (!afterDashes && word.text === "--") {
      afterDashes = true;
      couldBeValue = false;
    } else if (afterDashes || !isOption(word)) {
      tokens.push({ kind: "plain", word, couldBeValue, afterDashes });
      couldBeValue = false;
    } else {
      const next = args[index + 1];
      const whole = wholeFlag(word, next, known);
      const letters = known.singleDash ? [] : letterFlags(word, next, known);
      tokens.push({ kind: "option", word, whole, letters });
      const last = letters.at(-1) ?? whole;
      const isValue = last.value === next && last.takesValue && !next?.splits;
      if (isValue) index++;
      couldBeValue = last.value === next && !isValue;
    }
  }
  return tokens;
}

function wholeFlag(word: Word, next: Word | undefined, { valued }: Dialect): Flag {
  const equals = word.text.indexOf("=");
  if (equals < 0) return { name: word.text, value: next, takesValue: valued.has(word.text) };
  return { name: word.text.slice(0, equals), value: tailOf(word, equals + 1), takesValue: true };
}

function letterFlags(word: Word, next: Word | undefined, { longNames, valued }: Dialect): Flag[] {
  const [cluster = ""] = /^-[a-zA-Z\d]*/.exec(word.text) ?? [];
  const flags: Flag[] = [];
  for (const letter of new Set(cluster.slice(1))) {
    const short = `-${letter}`;
    const after = cluster.indexOf(letter) + 1;
    const hasEquals = word.text[after] === "=";
    const value = after < word.text.length ? tailOf(word, hasEquals ? after + 1 : after) : next;
    const takesValue = hasEquals || valued.has(short);
    for (const name of longNames.get(short) ?? [short]) flags.push({ name, value, takesValue });
    if (takesValue) break;
  }
  return flags;
}

/** Whether the shell's expansion of this argument could add options that are not written. */
export function mayHideOptions(token: Token): boolean {
  const { word } = token;
  if (token.kind === "plain" && token.afterDashes) return false;
  if (word.splits) return true;
  // Neither a value after `=` nor a path is an option's name.
  return /^(-[\w-]*)?[\uE000\uE001]/.test(word.text) && !word.text.includes("/");
}
