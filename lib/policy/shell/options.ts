import { isOption, names, splitArguments, tailOf } from "./arguments";
import { GIT_VALUED_OPTIONS } from "./inner";
import type { Word } from "./words";

/** One argument, read without knowing the program. */
export type Token =
  | { kind: "option"; word: Word; flags: Flag[] }
  | { kind: "plain"; word: Word; couldBeValue: boolean; afterDashes: boolean };

export interface Flag {
  name: string;
  /** What its value is, if it takes one. */
  value: Word | undefined;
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

const MAX_CLUSTER = 32;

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
  const own = args.slice(0, args.length - operands.length).map((word): Token => {
    return { kind: "option", word, flags: [] };
  });
  if (own[0]?.kind === "option") own[0].flags = options.map(({ name, value }) => ({ name, value }));
  const rest = tokenize(operands, known);
  return { dialect: known, tokens: [...own, ...rest, ...(operands[0]?.text === "push" ? refspecFlags(rest) : [])] };
}

/** To `git push`, `+main` means --force and `:main` means --delete. */
function refspecFlags(tokens: Token[]): Token[] {
  return tokens.flatMap(({ kind, word }): Token[] => {
    if (kind !== "plain" || !/^[+:]./.test(word.text)) return [];
    return [
      { kind: "option", word, flags: [{ name: word.text.startsWith("+") ? "--force" : "--delete", value: undefined }] },
    ];
  });
}

function tokenize(args: Word[], known: Dialect): Token[] {
  const tokens: Token[] = [];
  let afterDashes = false;
  let couldBeValue = false;
  for (let index = 0, word = args[0]; word; word = args[++index]) {
    if (!afterDashes && word.text === "--") {
      afterDashes = true;
    } else if (afterDashes || !isOption(word)) {
      tokens.push({ kind: "plain", word, couldBeValue, afterDashes });
      couldBeValue = false;
    } else {
      const next = args[index + 1];
      const flags = flagsOf(word, next, known);
      tokens.push({ kind: "option", word, flags });
      const last = flags.at(-1);
      const takesNext = next !== undefined && last?.value === next;
      const certainly = takesNext && known.valued.has(last.name) && !next.splits;
      if (certainly) index++;
      couldBeValue = takesNext && !certainly;
    }
  }
  return tokens;
}

function flagsOf(word: Word, next: Word | undefined, known: Dialect): Flag[] {
  const { text } = word;
  const equals = text.indexOf("=");
  const whole =
    equals > 0 ? { name: text.slice(0, equals), value: tailOf(word, equals + 1) } : { name: text, value: next };
  if (text.startsWith("--") || known.singleDash) return [whole];
  const flags: Flag[] = text.length > 2 ? [whole] : [];
  const letters = /^-[a-zA-Z\d]*/.exec(text)?.[0].length ?? 0;
  const seen = new Set<string>();
  for (let letter = 1; letter < letters; letter++) {
    const short = `-${text[letter]}`;
    if (letter > MAX_CLUSTER && seen.has(short)) continue;
    seen.add(short);
    const value = letter + 1 < text.length ? tailOf(word, letter + (text[letter + 1] === "=" ? 2 : 1)) : next;
    for (const name of known.longNames.get(short) ?? [short]) flags.push({ name, value });
    if (known.valued.has(short)) break;
  }
  return flags;
}

/** Whether the shell's expansion of this argument could add options that are not written. */
export function mayHideOptions(token: Token): boolean {
  const { word } = token;
  if (token.kind === "plain" && token.afterDashes) return false;
  if (word.splits) return true;
  if (token.kind === "option" && !isOption(word)) return false;
  // Neither a value after `=` nor a path is an option's name.
  return /^(-[\w-]*)?[\uE000\uE001]/.test(word.text) && !word.text.includes("/");
}
