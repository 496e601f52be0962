import { boundedCache } from "@/lib/policy/bounded-cache";
import { isBareStar, type Wildcard } from "@/lib/policy/wildcard";
import { isOption } from "./arguments";
import type { Command } from "./line";
import { readArguments, type Token } from "./options";
import { parseLine } from "./parse";
import { baseName, type Word } from "./words";

export interface WantedFlag {
  name: Wildcard;
  value: Wildcard | null;
}

/** One way to read a pattern's arguments. */
export interface Wanted {
  plain: Wildcard[];
  flags: WantedFlag[];
}

export interface CommandPattern {
  program: Wildcard;
  /** A word after an option may be its value or a plain word, so there may be two readings. */
  readings: Wanted[];
  written: Command;
}

export interface ShellPattern {
  /** Empty when the pattern is more than commands' words, and so matches only a line that is written the same. */
  commands: CommandPattern[];
  isReadable: boolean;
}

/** Longer patterns are saved calls, which are compared as text. */
const MAX_PARSED_LENGTH = 4096;

const compiler = (exact: boolean): ((pattern: string) => ShellPattern) =>
  boundedCache(512 * 1024, (pattern) => compile(pattern, exact));
const [withWildcards, literally] = [compiler(false), compiler(true)];

export function shellPattern(pattern: string, exact: boolean): ShellPattern {
  if (pattern.length > MAX_PARSED_LENGTH) return { commands: [], isReadable: false };
  return exact ? literally(pattern) : withWildcards(pattern);
}

export function wildcardOf(word: Word, exact = false): Wildcard {
  return word.isGlob && !exact ? word.value.split("*") : [word.value];
}

function compile(pattern: string, exact: boolean): ShellPattern {
  const line = parseLine(pattern);
  const isReadable = line.blinds.every((blind) => blind.cause === "expansion");
  const written = line.commands.filter((command) => !command.runner);
  const onlyWords = written.every(({ words, input }) => words.length > 0 && input.from === "unseen");
  const usable = isReadable && onlyWords && !line.writes.length && (!exact || written.length === 1);
  return { commands: usable ? written.map((command) => commandPattern(command, exact)) : [], isReadable };
}

function commandPattern(written: Command, exact: boolean): CommandPattern {
  const [name, ...args] = written.words;
  const program = name ? wildcardOf({ ...name, value: baseName(name.value) }, exact) : [""];
  const { tokens, dialect } = readArguments(written.program, args);
  // `* push` leaves open where the program's name ends, so its words may come anywhere.
  const start = isBareStar(program) ? [program] : [];

  const reading = (withValues: boolean): Wanted => {
    const isValue = (token?: Token): boolean => withValues && token?.kind === "plain" && token.couldBeValue;
    const plain = tokens.flatMap((token) =>
      token.kind === "plain" && !isValue(token) ? [wildcardOf(token.word, exact)] : [],
    );
    const flags = tokens.flatMap((token, index): WantedFlag[] => {
      if (token.kind !== "option") return [];
      const { word } = token;
      // The first flag of a cluster is the cluster itself, which is what `-auto-approve` and `-*` mean.
      const isCluster =
        /^-[^-]./.test(word.text) && token.flags.length > 1 && token.flags[0]?.name === word.text.split("=")[0];
      const isOneName = isCluster && !/^-[a-zA-Z\d]{2,4}$/.test(word.text) && !dialect.longNames.size;
      const wanted = isCluster ? token.flags.slice(isOneName ? 0 : 1, isOneName ? 1 : undefined) : token.flags;
      return wanted.map(({ name: flag, value }) => {
        const follows = value !== undefined && value === tokens[index + 1]?.word;
        const isGiven = follows
          ? isValue(tokens[index + 1]) || (!isOption(value) && tokens[index + 1]?.kind === "option")
          : word.text.includes("=") || dialect.valued.has(flag);
        return {
          name: wildcardOf({ ...word, value: flag }, exact),
          value: value && isGiven ? wildcardOf(value, exact) : null,
        };
      });
    });
    const words = [...start, ...plain];
    return { plain: words.slice(0, words.findLastIndex((word) => !isBareStar(word)) + 1), flags };
  };

  const hasValues = tokens.some((token) => token.kind === "plain" && token.couldBeValue);
  return { program, readings: hasValues ? [reading(false), reading(true)] : [reading(false)], written };
}
