import { expect, test } from "vitest";
import { PACKS } from "@/lib/policy/packs";
import { ruleDraftSchema } from "@/lib/protocol/rules";
import { readRuleFile } from "./read";
import { writeRuleFile } from "./write";

const draft = (fields) => ruleDraftSchema.parse({ scope: "team", ...fields });
const rulesIn = (text) => {
  const { rules, problems } = readRuleFile(text, "team");
  expect(problems).toEqual([]);
  return rules.map(({ rule }) => rule);
};

const TWO = [
  draft({ action: "deny", tool: "shell", pattern: "git push" }),
  draft({ action: "allow", tool: "write", pattern: "src/" }),
];
const [FIRST, SECOND] = [
  '{"action": "deny", "tool": "shell", "pattern": "git push"}',
  '{"action": "allow", "tool": "write", "pattern": "src/"}',
];

test.each([
  ["a JSON array", `[${FIRST}, ${SECOND}]`],
  [
    "JSON with comments and trailing commas",
    `// ours\n{\n"version": 1, /* two */ "rules": [\n${FIRST},\n${SECOND},\n],\n}`,
  ],
  ["JSON on one line", `{"version": 1, "rules": [${FIRST}, ${SECOND}]}`],
  ["JSON Lines", `${FIRST}\r\n\r\n${SECOND}\r\n`],
  ["JSON copied from a chat", `\`\`\`json\n[${FIRST}, ${SECOND}]\n\`\`\``],
  ["a list of strings", '["deny shell git push", "allow write src/"]'],
  ["plain lines", "\uFEFF# ours\r\nDeny  Shell git push \r\n\r\n\tallow\twrite\tsrc/"],
  ["CSV", "action,tool,pattern\ndeny,shell,git push\nallow,write,src/\n"],
  [
    "CSV with a title, semicolons and empty rows",
    'sep=;\rOur rules;;\r;;\r;"Pattern";Tool ;ACTION\r;git push;Shell;Deny\r;;;\r;src/;write;allow',
  ],
  ["CSV with spaces before quotes", 'action, tool, pattern\ndeny, "shell", "git push"\nallow, write, src/'],
  [
    "cells pasted from a spreadsheet",
    "action\ttool\tpattern\tenabled\treviewers\ndeny\tshell\tgit push\tYes\t0.0\nallow\twrite\tsrc/\tTRUE\t",
  ],
])("reads %s", (_, text) => expect(rulesIn(text)).toEqual(TWO));

test("what is exported is read back the same, and every pack is sound", () => {
  const rules = [
    draft({ action: "allow", tool: "shell", pattern: " cat > a <<EOF\r\n* “é”\nEOF\n", exact: true, enabled: false }),
    draft({
      action: "ask",
      tool: "shell",
      pattern: "make",
      reviewers: 2,
      note: "=1",
      expires_at: "2031-02-03T04:05:06.000Z",
      examples: { match: ["make all"] },
    }),
    ...PACKS.flatMap((pack) => pack.rules.map((rule) => ({ ...rule, scope: "team" }))),
  ];
  expect(rulesIn(writeRuleFile(rules))).toEqual(rules);
});

test("each problem names its line, counting those inside a cell", () => {
  const text = [
    "action,tool,pattern,note,expires",
    'deny,shell,make,"two\nlines",2031-2-3',
    "block,shell,make",
    "deny,network,https://example.com/",
    "deny,shell,make,,01/02/2031",
    "deny,shell,echo a,b,c,d",
    "deny,,make",
  ].join("\n");
  const { rules, problems } = readRuleFile(text, "team");
  expect(rules).toMatchObject([{ line: 2, rule: { note: "two\nlines", expires_at: "2031-02-03T00:00:00Z" } }]);
  expect(problems).toEqual([
    { line: 4, message: "action: must be allow, ask or deny" },
    { line: 5, message: expect.stringContaining("no scheme, port or path") },
    { line: 6, message: expect.stringContaining("“01/02/2031” year first") },
    { line: 7, message: expect.stringContaining("more cells than the header") },
    { line: 8, message: "tool: is missing" },
  ]);
});

test.each([
  [`[\n${FIRST}\n${SECOND}]`, 3, "not valid JSON: comma expected"],
  [`[\n${FIRST},\n7]`, 3, "must be an object"],
  [`${FIRST}\n{"action": }`, 2, "not valid JSON"],
  ['[{"action": "deny", "tool": "shell", "pattern": "a", "scope": "user"}]', 1, "the import is of team rules"],
  ["deny shell make\ngit push", 2, "Expected a rule such as"],
  ["deny shell git\u00a0push", 1, "a special space"],
  ["\n\n", 1, "holds no rules"],
  ["[".repeat(100_000), 1, "nested too deeply"],
  ["deny shell make\n".repeat(5001), 5001, "5000 rules at most"],
])("refuses file %#", (text, line, message) => {
  expect(readRuleFile(text, "team").problems).toEqual([{ line, message: expect.stringContaining(message) }]);
});

test("a misspelt column is reported", () => {
  expect(readRuleFile("action,tool,pattern,reviwers\nask,shell,make,2", "team").ignoredFields).toEqual(["reviwers"]);
});
