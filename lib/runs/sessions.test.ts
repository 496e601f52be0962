import { expect, test } from "vitest";
import { titleFrom } from "./sessions";

test.each([
  ["\n Fix the build \nand more", "Fix the build"],
  [`${"word ".repeat(11)}unfinished`, `${"word ".repeat(10)}word…`],
  [`a ${"報".repeat(70)}`, `a ${"報".repeat(57)}…`],
])("the title of %j is %j", (text, title) => {
  expect(titleFrom(text)).toBe(title);
});
