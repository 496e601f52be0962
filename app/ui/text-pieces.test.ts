import fc from "fast-check";
import { expect, it } from "vitest";
import { toPieces } from "./text-pieces";

const shown = (text) =>
  toPieces(text, { reveal: true })
    .map(({ text, standIn }) => (standIn ? `<${standIn}>` : text))
    .join("");

it.each([
  ["a\u202eb\u2066c", "a<U+202E>b<U+2066>c"],
  ["rm\u00a0x\u200b\u3164\u{e0041}", "rm<U+00A0>x<U+200B><U+3164><U+E0041>"],
  ["ok\r\u001b[2K\0", "ok<U+000D><U+001B>[2K<U+0000>"],
  [`a${"\n \t".repeat(200)}\nb`, "a<200 blank lines>b"],
  [`a${" ".repeat(500)}; b`, "a<500 spaces>; b"],
  ["if x:\n\n\tprint('報告 é 🙂')\n", "if x:\n\n\tprint('報告 é 🙂')\n"],
])("shows %j as %j", (text, expected) => {
  expect(shown(text)).toBe(expected);
});

it("loses no character, whatever ranges it is given", () => {
  const text = fc.string({ unit: fc.constantFrom("a", " ", "\n", "\n\n\n\n", "\u202e", "\u{e0041}") });
  const ranges = fc.array(fc.record({ start: fc.nat(30), end: fc.nat(30), colour: fc.constant("red") }));
  fc.assert(
    fc.property(text, ranges, ranges, (code, colours, marks) => {
      const pieces = toPieces(code, { colours, marks, reveal: true });
      expect(pieces.map((piece) => piece.text).join("")).toBe(code);
      for (const piece of pieces) if (piece.standIn) expect(piece.text).not.toContain("a");
    }),
    { seed: 7 },
  );
});

it("marks exactly the given part, across changes of colour", () => {
  const pieces = toPieces("ls && rm x", {
    colours: [{ start: 3, end: 8, colour: "red" }],
    marks: [{ start: 6, end: 10 }],
  });
  expect(pieces.filter(({ marked }) => marked)).toMatchObject([{ text: "rm", colour: "red" }, { text: " x" }]);
});
