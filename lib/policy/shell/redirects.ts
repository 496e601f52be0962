import type { Redirection } from "unbash";
import type { Command, Input } from "./line";
import { heredocText, type Word, wordsOf } from "./words";

const NOT_FILES = /^\/dev\/(null|stdout|stderr|fd\/[12])$/;

export const UNSEEN_INPUT: Input = { from: "unseen", text: null, files: [] };

/** The files that a redirection opens for writing. */
export function writtenBy(redirect: Redirection): Word[] {
  if (redirect.type !== "Redirect" || !redirect.target || !redirect.operator.includes(">")) return [];
  const isDescriptor = (word: Word): boolean => redirect.operator === ">&" && /^(\d+-?|-)$/.test(word.text);
  const isPipe = redirect.target.parts?.length === 1 && redirect.target.parts[0]?.type === "ProcessSubstitution";
  return isPipe ? [] : wordsOf(redirect.target).filter((word) => !NOT_FILES.test(word.text) && !isDescriptor(word));
}

export function redirectedInput(inherited: Input, redirects: readonly Redirection[]): Input {
  return redirects.reduce(afterRedirect, inherited);
}

function afterRedirect(input: Input, redirect: Redirection): Input {
  const { descriptor } = redirect;
  const isStandard = !descriptor || (descriptor.type === "FileDescriptor" && descriptor.value === 0);
  if (redirect.type === "HereDoc") return isStandard ? { ...input, from: "text", text: heredocText(redirect) } : input;
  if (redirect.operator === "<&" || (redirect.operator === ">&" && descriptor && isStandard)) {
    return { ...input, from: "unseen" };
  }
  if (!redirect.operator.startsWith("<")) return input;
  const words = redirect.target ? wordsOf(redirect.target) : [];
  const text = words.map((word) => word.text).join(" ");
  if (redirect.type === "HereString") return isStandard ? { ...input, from: "text", text } : input;
  const files = text === "/dev/null" ? input.files : [...input.files, ...words];
  if (!isStandard) return { ...input, files };
  return { from: /(dev|proc)\/(?!null)/.test(text) ? "unseen" : "file", text: null, files };
}

/** What the next command of a pipeline reads, as far as the line spells it out. */
export function pipedFrom(command: Command | undefined): Input {
  if (command?.program === "cat" || command?.program === "tee") return { ...UNSEEN_INPUT, text: command.input.text };
  if (command?.program !== "echo" && command?.program !== "printf") return UNSEEN_INPUT;
  const printed = command.words.slice(1).filter((word, index) => index > 0 || !/^(-[neE]+|%s(\\n)?)$/.test(word.text));
  const text = printed.map((word) => word.text).join(" ");
  return { ...UNSEEN_INPUT, text: text.replaceAll("\\n", "\n") };
}
