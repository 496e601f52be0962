import { boundedCache } from "@/lib/policy/bounded-cache";
import type { Word } from "./words";

interface Option {
  name: string;
  value?: Word;
}

export interface Arguments {
  options: Option[];
  operands: Word[];
}

/** A list written as one string, so that tables of names stay readable. */
export const names: (list: string) => readonly string[] = boundedCache(64 * 1024, (list) =>
  list.split(/\s+/).filter(Boolean),
);

export function isOption(word: Word): boolean {
  return word.text.length > 1 && word.text.startsWith("-");
}

/** The end of a word, such as the value in `--name=value`. */
export function tailOf(word: Word, start: number): Word {
  return { ...word, value: word.value.slice(start), text: word.text.slice(start) };
}

/** Whether `given` is the option `name`, or a long one cut short as getopt allows. */
export function spells(given: string, name: string): boolean {
  return given === name || (given.length > 2 && given.startsWith("--") && name.startsWith(given));
}

export function findOption(options: Option[], wanted: string): Option | undefined {
  const spellings = names(wanted);
  return options.find((option) => spellings.some((name) => spells(option.name, name)));
}

/**
 * Reads arguments as getopt does. `valued` lists the options that take a value. With `optionsFirst`, the first operand
 * ends the options, as it does for a program that runs another.
 */
export function splitArguments(words: Word[], valued: string, optionsFirst = false): Arguments {
  const valuedNames = names(valued);
  const options: Option[] = [];
  const operands: Word[] = [];
  for (let index = 0, word = words[0]; word; word = words[++index]) {
    const { text } = word;
    if (text === "--") return { options, operands: operands.concat(words.slice(index + 1)) };
    if (!isOption(word)) {
      if (optionsFirst) return { options, operands: words.slice(index) };
      operands.push(word);
    } else if (text.startsWith("--")) {
      const equals = text.indexOf("=");
      if (equals > 0) options.push({ name: text.slice(0, equals), value: tailOf(word, equals + 1) });
      else if (valuedNames.some((name) => spells(text, name))) options.push({ name: text, value: words[++index] });
      else options.push({ name: text });
    } else {
      for (let letter = 1; letter < text.length; letter++) {
        const name = `-${text[letter]}`;
        if (valuedNames.includes(name)) {
          options.push({ name, value: letter + 1 < text.length ? tailOf(word, letter + 1) : words[++index] });
          break;
        }
        options.push({ name });
      }
    }
  }
  return { options, operands };
}
