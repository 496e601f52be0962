import { fits, isBareStar } from "@/lib/policy/wildcard";
import type { Command } from "./line";
import { type CommandPattern, wildcardOf } from "./pattern";
import { isDynamic, type Word } from "./words";

export function isHarmlessAssignment(assignment: Word): boolean {
  return /^(CI|NODE_ENV|LANG|LC_ALL|TZ|NO_COLOR|FORCE_COLOR)=/.test(assignment.text);
}

export function hasWildcard({ written }: CommandPattern): boolean {
  return [...written.assignments, ...written.words].some((word) => wildcardOf(word).length > 1);
}

/** The pattern's words without a final `*`. */
export function spelledWords({ written: { words } }: CommandPattern): Word[] {
  const last = words.at(-1);
  return last && isBareStar(wildcardOf(last)) ? words.slice(0, -1) : words;
}

/** How allow rules match: word for word. */
export function matchesNarrowly(pattern: CommandPattern, command: Command): boolean {
  const spelled = spelledWords(pattern);
  const { words, assignments } = pattern.written;
  if (!spelled.length && !assignments.length) return true;
  const admitsMore = spelled.length < words.length;
  const significant = (all: Word[]): Word[] => all.filter((assignment) => !isHarmlessAssignment(assignment));
  return (
    sameWords(spelled, admitsMore ? command.words.slice(0, spelled.length) : command.words) &&
    sameWords(significant(assignments), significant(command.assignments)) &&
    assignments.every((wanted) => command.assignments.some((given) => sameWord(wanted, given)))
  );
}

function sameWords(wanted: Word[], given: Word[]): boolean {
  return wanted.length === given.length && wanted.every((word, index) => sameWord(word, given[index]));
}

function sameWord(wanted: Word, given: Word | undefined): boolean {
  if (!given) return false;
  const wildcard = wildcardOf(wanted);
  if (wildcard.length === 1) {
    return wanted.value === given.value && wanted.text === given.text && wanted.isGlob === given.isGlob;
  }
  // Otherwise `./scripts/*` would cover `./scripts/../anything`.
  return !isDynamic(given) && !given.text.split("/").includes("..") && fits(wildcard, given.text);
}
