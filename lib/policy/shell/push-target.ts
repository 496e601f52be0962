import { splitArguments } from "./arguments";
import { pathFrom } from "./folders";
import { GIT_VALUED_OPTIONS } from "./inner";
import type { Command } from "./line";
import { isDynamic } from "./words";

const PUSH_VALUED_OPTIONS = "-o --push-option --repo --receive-pack --exec";

/** The folder whose git config says where a `git push` goes, and the remote's name. Null if the line has a say in it. */
export function pushTarget(command: Command, all: readonly Command[]): { folder: string; remote: string } | null {
  const { options, operands } = gitWords(command);
  const [subcommand, ...args] = operands;
  if (subcommand?.text !== "push" || command.runner || command.assignments.length > 0) return null;
  if (options.some(({ name, value }) => name !== "-C" || !value || isDynamic(value))) return null;
  if (all.some((other) => /^(remote|config)$/.test(gitWords(other).operands[0]?.text ?? ""))) return null;
  const given = splitArguments(args, PUSH_VALUED_OPTIONS);
  if (given.options.some(({ value, name }) => value && name.startsWith("--rep"))) return null;
  const folder = options.reduce((from, { value }) => pathFrom(from, value?.text ?? "."), command.folders[0] ?? ".");
  return { folder, remote: given.operands[0]?.text ?? "origin" };
}

function gitWords({ program, words }: Command): ReturnType<typeof splitArguments> {
  return splitArguments(program === "git" ? words.slice(1) : [], GIT_VALUED_OPTIONS, true);
}
