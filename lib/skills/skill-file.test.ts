import { expect, it } from "vitest";
import { parseSkillFile, readSkillFile, writeSkillFile } from "./skill-file";

const file = (header) => `---\n${header}\n---\n\nCount the rows.\n\n---\n\nThen stop.\n`;
const CLEAN = file("name: report\ndescription: Makes the café's report");
const utf16 = (text) => Buffer.from(`\uFEFF${text}`, "utf16le");

it.each([
  ["a byte order mark", Buffer.from(`\uFEFF${CLEAN}`)],
  ["CRLF", Buffer.from(CLEAN.replaceAll("\n", "\r\n"))],
  ["UTF-16", utf16(CLEAN)],
  ["Windows-1252", Buffer.from(CLEAN, "latin1")],
  ["blank lines and trailing spaces", Buffer.from(`\n\n${CLEAN.replace("---\n", "--- \n")}`)],
  ["no-break spaces", Buffer.from(CLEAN.replaceAll(": ", ":\u00a0"))],
  ["a folded description", Buffer.from(file("name: report\ndescription: >\n  Makes the\n  café's report"))],
  ["fields of other agents", Buffer.from(CLEAN.replace("name:", "argument-hint: [from] [to]\nmodel: any\nname:"))],
])("reads a file with %s as it does a clean one", async (_what, bytes) => {
  expect(await readSkillFile(bytes)).toMatchObject({
    name: "report",
    description: "Makes the café's report",
    instructions: "Count the rows.\n\n---\n\nThen stop.",
  });
});

it("takes a colon in a description, and a number or another script as a name", () => {
  expect(parseSkillFile(file('name: 1040\ndescription: Use when: "tax"'))).toMatchObject({
    name: "1040",
    description: 'Use when: "tax"',
  });
  expect(parseSkillFile(file("name: 週報\ndescription: x")).name).toBe("週報");
});

it.each([
  ["# Only Markdown", "between two lines of ---"],
  ["---\nname: a\ndescription: b\n", "between two lines of ---"],
  [file("name: a\nname: b\ndescription: c"), "at line 3"],
  [file("name: a\ndescription: [b"), "not valid YAML"],
  [file("- a list"), "name: is required"],
  [file("name: a"), "description: is required"],
  [file("name: a\ndescription:"), "description: must not be empty"],
  [file(`name: a\ndescription: ${"x".repeat(1025)}`), "at most 1024"],
  [file(`name: ${"a".repeat(65)}\ndescription: b`), "at most 64"],
  ...["PDF", "-a", "a-", "a--b", "a b", "../a", "a.b"].map((name) => [
    file(`name: ${name}\ndescription: b`),
    "hyphens",
  ]),
  [CLEAN + "x".repeat(128 * 1024), "is over 128 KB"],
])("refuses malformed file %#, and says why", (text, reason) => {
  expect(() => parseSkillFile(text)).toThrow(reason);
});

it("writes any text as text, and keeps the rest of the front matter", () => {
  const fields = { name: "true", description: 'a: "b" # c\n---\nname: d', instructions: "---\nname: e\n---" };
  expect(writeSkillFile(fields)).toMatchObject(fields);
  const edited = writeSkillFile(fields, file("name: a\ndescription: b\nlicense: MIT\nmetadata:\n  version: '1.0'"));
  expect(edited).toMatchObject(fields);
  expect(edited.source).toContain("license: MIT\nmetadata:\n  version: '1.0'\n");
});
