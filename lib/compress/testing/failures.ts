import { withoutColour } from "@/lib/compress/lines";

/** How each program marks a failure, written from its output and apart from the patterns under test. */
const MARKS: Record<string, RegExp> = {
  cargo: /FAILED|panicked at|^assertion|^called `|^ *(left|right):|^error/,
  git: /^CONFLICT|merge failed/,
  make: /: error: |^make: /,
  node: /✖|not ok|Error\b|^ *[+-] +\S|(#|ℹ) fail/,
  npm: /^npm error (?! +at )/,
  pytest: /FAILED|^E |^> |\d failed/,
  tsc: /error TS|^Found \d/,
  unittest: /\.\.\. (FAIL|ERROR)|^(FAIL|ERROR)|^\w+Error|^ {2}File /,
  vitest: /^ ×|→|FAIL|^\w+Error|^[+-] +\S|\d failed/,
};

export function failureLines(name: string, text: string): string[] {
  const mark = MARKS[name.split("-")[0] ?? ""];
  if (!mark || !name.endsWith("-fail") || name.includes("json")) return [];
  return withoutColour(text)
    .split("\n")
    .filter((line) => mark.test(line))
    .map((line) => line.trimEnd());
}
