import { randomBytes } from "node:crypto";
import { readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { strToU8, unzipSync, zipSync } from "fflate";
import { expect, it, onTestFinished, vi } from "vitest";
import { CancelToken } from "@/lib/base/cancel";
import { callTool } from "@/lib/files/testing/call-tool";
import { scratchWorkspace } from "@/lib/files/testing/scratch";
import { openFile, withFile } from "@/lib/files/workspace-files";
import { readWorkbook } from "@/lib/text/documents/workbook";
import { adviceFor, readDocument } from "./documents";
import { grepTool } from "./grep";
import { readTool } from "./read";

const sample = (name) => readFileSync(`lib/text/documents/fixtures/${name}`);

async function read(name, content = sample(name), args = {}, context = {}) {
  const { output } = await callTool(
    readTool,
    { file_path: name, ...args },
    scratchWorkspace({ [name]: content }),
    context,
  );
  return output.replace(/^\d+\t/gm, "");
}

/** A sample with one of its parts edited. */
function edited(name, part, from, to) {
  const parts = unzipSync(sample(name));
  const xml = Buffer.from(parts[part]).toString();
  expect(xml).toMatch(from);
  return Buffer.from(zipSync({ ...parts, [part]: strToU8(xml.replace(from, to)) }));
}

it.each(["sales.xlsx", "sales.xls", "sales.ods"])("reads %s as shown, with exact values beside", async (name) => {
  expect((await read(name)).split("\n").slice(1, 10)).toEqual([
    '# Sheet "Umsätze": 4 rows',
    "row,A,B,C,D,E",
    "1,Region,Date,Amount,Share,Code",
    '2,"Nord, Ost",01/02/2024 {2024-02-01},"1,234.50 €",26% {0.256},00042',
    "3,東京,31/12/2024 {2024-12-31},0.30 €,50%,00007",
    '5,Total,,"1,234.80 €"',
    '# Sheet "Notes": 1 row',
    "row,A,B",
    "2,,two\\nlines",
  ]);
});

it.each([
  ["dd.mm.yyyy", "01.02.2024 {2024-02-01}"],
  ["yyyy年m月d日", "2024年2月1日 {2024-02-01}"],
  ["m/d/yy", "2024-02-01"],
  ["[h]:mm", "1087752:00"],
  ["[broken", "45323"],
])("formats a date as %s", async (pattern, shown) => {
  const book = edited("openpyxl.xlsx", "xl/styles.xml", "dd/mm/yyyy", pattern);
  expect(await read("a.xlsx", book)).toContain(`"Nord, Ost",${shown},`);
});

it("says on which line each sheet begins", async () => {
  expect(await read("sales.xlsx")).toContain('"Notes" from line 8, "Old" from line 11.');
  expect(await read("sales.xlsx", undefined, { offset: 11 })).toBe('# Sheet "Old" (hidden): 0 rows');
});

it("shows an OpenDocument number whose format depends on its value, and prints no warning", () => {
  const printed = vi.spyOn(console, "error");
  onTestFinished(() => printed.mockRestore());
  const { rows } = readWorkbook(sample("signs.ods")).sheets[0];
  expect(rows.map(({ cells }) => cells.map(({ text }) => text.replaceAll(" ", "")))).toEqual([
    ["1,234.50", "(1,234.50)", "-"],
    ["$1,234.50", "$(1,234.50)", "$-"],
    ["1234.50", "-1234.50", "0.00"],
    // LibreOffice itself shows this one without its sign.
    ["1.2K", "1235", "0"],
  ]);
  expect(rows[3].cells.slice(0, 2).map(({ exact }) => exact)).toEqual(["1234.5", "-1234.5"]);
  expect(printed).not.toHaveBeenCalled();
});

it.each([
  ["report.pdf", 3, "Page 1 of 1, which begins at line 1"],
  ["deck.pptx", 9, "Slide 2 of 2, which begins at line 7"],
  ["sales.xlsx", 10, 'Sheet "Notes": 1 row, which begins at line 8'],
])("says where a later part of %s lies", async (name, offset, place) => {
  expect((await read(name, undefined, { offset })).split("\n")[0]).toBe(`[This is within ${place}.]`);
});

it("parses a document once, until it changes", async () => {
  const workspace = scratchWorkspace({ "a.xlsx": sample("sales.xlsx") });
  const context = { workspace, cancel: new CancelToken() };
  const lines = () => withFile(openFile(workspace, "a.xlsx"), (opened) => readDocument("a.xlsx", opened, context));
  expect(await lines()).toBe(await lines());
  writeFileSync(join(workspace.root, "a.xlsx"), sample("xlsxwriter.xlsx"));
  expect(await lines()).toContain("1,2,=A1*2,TRUE,2024-02-01");
});

it("grep searches a document that it is given, and names those that it passes over", async () => {
  const workspace = scratchWorkspace({
    "a.pdf": sample("report.pdf"),
    "b.pptx": sample("deck.pptx"),
    "c.txt": "Sales rose",
  });
  const grep = async (path) => (await callTool(grepTool, { pattern: "Sales rose", path }, workspace)).output;
  expect(await grep("a.pdf")).toBe("a.pdf:4:Sales rose. <b>Costs</b> fell.");
  expect(await grep("b.pptx")).toBe("b.pptx:3:Sales rose");
  expect(await grep(null)).toMatch(
    /^c.txt:1:Sales rose\n\[Left out, documents \(give one as path.*: (a.pdf, b.pptx|b.pptx, a.pdf)\]$/,
  );
});

it("grep searches the documents that include matches, and names one that is damaged", async () => {
  const pdf = sample("report.pdf");
  const workspace = scratchWorkspace({ "a.pdf": pdf, "b.pptx": sample("deck.pptx"), "c.pdf": pdf.subarray(0, 200) });
  const { output } = await callTool(grepTool, { pattern: "Sales rose", include: "*.{pdf,pptx}" }, workspace);
  expect(output.split("\n").sort()).toEqual([
    "[Left out, could not be read: c.pdf]",
    "a.pdf:4:Sales rose. <b>Costs</b> fell.",
    "b.pptx:3:Sales rose",
  ]);
});

it("gives a formula that has no result, not a blank or a zero", async () => {
  expect(await read("openpyxl.xlsx")).toMatch(/saved without their results.*^5,Total,,=SUM\(C2:C3\)$/ms);
  expect(await read("xlsxwriter.xlsx")).toMatch(/^1,2,=A1\*2,TRUE,2024-02-01$/m);
});

it("says when a sheet goes on past the limits", async () => {
  const far = '<row r="9"><c r="ZZ9"><v>1</v></c></row><row r="60000"><c r="A60000"><v>1</v></c></row></sheetData>';
  const output = await read(
    "a.xlsx",
    edited("openpyxl.xlsx", "xl/worksheets/sheet1.xml", /A1:E5(.*)<\/sheetData>/, `A1:ZZ60000$1${far}`),
  );
  expect(output).toContain("[Only the first 50,000 rows are read.]\n[Only the first 200 columns are read.]");
});

it("reads a Word file's header, headings, lists and tables", async () => {
  expect((await read("report.docx")).split(/\s*\n\s*/).map((line) => line.replace(/ +/g, " "))).toEqual([
    "[Header or footer: Confidential]",
    "# Umsätze",
    "Sales rose. <b>Costs</b> fell.",
    "* North leads",
    "| Region | Q1 | Q2",
    "| Nord | | 12",
    "[Picture]",
  ]);
});

it("keeps a Word table's cells under their headings, past a merged one", async () => {
  const cell = (text, merge = "") => `<w:tc><w:tcPr>${merge}</w:tcPr><w:p><w:r><w:t>${text}</w:t></w:r></w:p></w:tc>`;
  const rows = [
    cell("a", '<w:gridSpan w:val="2"/>') + cell("c"),
    cell("d", '<w:vMerge w:val="restart"/>') + cell("e") + cell("f"),
    cell("", "<w:vMerge/>") + cell("h") + cell("i"),
  ];
  const file = edited(
    "report.docx",
    "word/document.xml",
    /<w:tr>.*<\/w:tr>/,
    `<w:tr>${rows.join("</w:tr><w:tr>")}</w:tr>`,
  );
  expect((await read("a.docx", file)).replaceAll(" ", "")).toContain("|a||c\n|d|e|f\n||h|i\n");
});

it("loses nothing of a paragraph that is longer than a line may be", async () => {
  const long = Array.from({ length: 1500 }, (_, index) => `word${index}`).join(" ");
  const output = await read("a.docx", edited("report.docx", "word/document.xml", "North leads", long));
  expect(output.replaceAll("\n", "")).toContain(long);
});

it("reads a PDF under any name, and keeps a figure under its heading", async () => {
  const lines = (await read("download", sample("report.pdf"))).split("\n");
  expect(lines.slice(0, 4)).toEqual(["# Page 1 of 1", "Confidential", "Umsätze", "Sales rose. <b>Costs</b> fell."]);
  expect(lines.at(-1)?.indexOf("12")).toBe(lines.at(-2)?.indexOf("Q2"));
});

it("reads slides in the order they are shown, with notes, tables and a chart's values", async () => {
  expect((await read("deck.pptx")).split("\n")).toEqual([
    ...["# Slide 1 of 2", "## Umsätze & costs", "Sales rose", "  Most in the north", "[Picture: chart.png]"],
    "Notes: Thank the team.",
    ...["# Slide 2 of 2", "## Figures", "[Chart]", "|  | Nord", "| Q1 | ", "| Q2 | 12"],
    ...["[Table]", "| Region | Total", "| Nord | 12"],
  ]);
});

it.each(["sales.xlsx", "report.docx", "report.pdf", "deck.pptx"])("says that half of %s is damaged", async (name) => {
  await expect(read(name, sample(name).subarray(0, 3000))).rejects.toThrow(`${name} cannot be read. It is damaged`);
});

it("refuses a file that is too large, packed or unpacked", async () => {
  const workspace = scratchWorkspace({ "big.pdf": "%PDF-1.7" });
  truncateSync(join(workspace.root, "big.pdf"), 60 * 1024 ** 2);
  await expect(callTool(readTool, { file_path: "big.pdf" }, workspace)).rejects.toThrow("read up to 50 MB");
  const zip = Buffer.from(zipSync({ "word/document.xml": randomBytes(400_000) }));
  zip.writeUInt32LE(300 * 1024 ** 2, zip.lastIndexOf("PK\x01\x02") + 24);
  await expect(read("a.docx", zip)).rejects.toThrow("unpacks to more than 200 MB");
});

it("ends on Stop", async () => {
  const cancel = new CancelToken();
  cancel.cancel("user");
  await expect(read("report.pdf", undefined, {}, { cancel })).rejects.toThrow("Stopped before report.pdf was read.");
});

it("reads an export that only has a workbook's name as text", async () => {
  expect(await read("export.xls", Buffer.from("a\tb"))).toBe("a\tb");
});

it.each([
  [["libreoffice"], `libreoffice --headless --convert-to docx --outdir /tmp './it'\\''s.doc'`],
  [["git"], "Ask the person to save it as .docx or as a PDF."],
])("names a converter only if the sandbox has it: %s", (programs, advice) => {
  expect(adviceFor("it's.doc", "docx", programs)).toContain(advice);
});
