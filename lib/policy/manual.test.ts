import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { outgoingArgumentsOf } from "@/lib/protocol/outgoing";
import { factsOf } from "@/lib/protocol/tools";
import { judge } from "./judge";
import { contextWith } from "./testing/judging";

const read = (page) => readFileSync(new URL(`../../docs/${page}`, import.meta.url), "utf8");
const manual = ["rules.md", "connections.md", "manual/first-rule.md"].map(read).join("");

const examples = [...manual.matchAll(/```rules\n(.*?)\n\n(.*?)\n```/gs)].flatMap(([, setting, calls]) => {
  const mode = /^mode (\w+)/.exec(setting)?.[1] ?? "default";
  const rules = setting.split("\n").filter((line) => !line.startsWith("mode "));
  return calls.split("\n").map((line) => ({ line, context: contextWith(rules, { mode }) }));
});

test.each(examples)("the manual: $line", ({ line, context }) => {
  const [, verdict, tool = "shell", subject] = /^(\w+) +(?:(\w+): )?(.+)$/.exec(line);
  const key = factsOf(tool).subject;
  expect(
    judge({ tool, arguments: key ? { [key]: subject } : outgoingArgumentsOf(tool, subject) }, context).verdict,
  ).toBe(verdict);
});
