import { expect, it } from "vitest";
import { WHOLE_LIMIT } from "./sizes";
import { compressText, linesOf, sample } from "./testing/samples";

function fileDiff(name: string, hunks: number, change = (n: number) => `-old ${name} ${n}\n+new ${name} ${n}`): string {
  const context = linesOf(3, (n) => ` an unchanged line, number ${n}, that is only here as context`);
  const body = linesOf(hunks, (n) => `@@ -${n * 20},7 +${n * 20},7 @@\n${context}${change(n)}\n${context.trimEnd()}`);
  return `diff --git a/${name} b/${name}\nindex 1111111..2222222 100644\n--- a/${name}\n+++ b/${name}\n${body}`;
}

const changedLines = (diff: string | null): string[] => diff?.match(/^[+-].*/gm) ?? [];

it("folds a lock file to its counts, and keeps the changes beside it", async () => {
  const diff = sample("git-diff");
  const folded = await compressText(diff);
  expect(folded).toContain("b/package-lock.json\n[generated file folded: 792 lines added, 104 removed]");
  expect(changedLines(folded)).toEqual(changedLines(diff.slice(diff.indexOf("diff --git a/package.json"))));
});

it("keeps every changed line of a diff that is too long to show whole", async () => {
  const diff = fileDiff("cart.ts", 400);
  expect(diff.length).toBeGreaterThan(WHOLE_LIMIT * 2);
  expect(changedLines(await compressText(diff))).toEqual(changedLines(diff));
});

it("does not take changed lines for a file's heading", async () => {
  const diff = fileDiff("notes.sql", 40, (n) => `--- a/${n}/yarn.lock\n+++ b/${n}/yarn.lock`);
  expect(changedLines(await compressText(diff))).toEqual(changedLines(diff));
});

it("folds a lock file in the output of diff -u", async () => {
  const plain = (name: string, hunks: number): string => fileDiff(name, hunks).split("\n").slice(2).join("\n");
  const folded = await compressText(plain("Cargo.lock", 50) + plain("main.rs", 1));
  expect(folded).toContain("50 lines added, 50 removed");
  expect(folded).toContain("+new main.rs 0");
});

it("names every file and counts what it left out when the changes alone are too many", async () => {
  const folded = await compressText(fileDiff("first.ts", 3000) + fileDiff("last.ts", 10));
  const shown = folded?.match(/^[+-](old|new)/gm)?.length ?? 0;
  expect(folded).toContain("diff --git a/last.ts");
  expect(folded).toContain(`[${6020 - shown} of 6020 changed lines left out]`);
});

it("keeps the failures of a log that follows a long diff", async () => {
  const log = linesOf(4000, (n) => (n === 3000 ? "not ok 3000 - adds up" : `ok ${n} - another case`));
  expect(await compressText(fileDiff("cart.ts", 400) + log)).toContain("not ok 3000 - adds up");
});
