import { type CellObject, read, utils, type WorkBook, type WorkSheet } from "@e965/xlsx";
import { format, isDateFormat, isValidFormat } from "numfmt";
import { DOCUMENT_LIMITS } from "./limits";
import { isZip, type Parts, repack, unpack } from "./office-file";

export interface Cell {
  /** As Excel shows it. */
  text: string;
  /** The value itself, where its format rounds it or leaves a date open to doubt. */
  exact?: string;
  isNumber?: boolean;
  /** `text` is a formula whose result the file does not hold. */
  isUncalculated?: boolean;
}

export interface Sheet {
  name: string;
  isHidden: boolean;
  /** The letters of the columns that the rows hold. */
  columns: string[];
  /** Without the empty ones. */
  rows: { number: number; cells: Cell[] }[];
  /** What is missing from the rows. */
  notes: string[];
}

export interface Workbook {
  sheets: Sheet[];
  hasDrawings: boolean;
}

const { rows: MAX_ROWS, columns: MAX_COLUMNS } = DOCUMENT_LIMITS;
const EMPTY: Cell = { text: "" };
/** Excel shows these in the computer's own way, which the file does not record. */
const LOCAL_DATES = ["m/d/yy", "m/d/yy h:mm"];
const DAYS_FROM_1900_TO_1904 = 1462;

/** Reads Excel's formats, old and new, and OpenDocument's. */
export function readWorkbook(bytes: Uint8Array): Workbook {
  const parts = isZip(bytes) ? unpack(bytes) : null;
  const book = read(parts ? repack(withoutConditions(parts)) : bytes, {
    dense: true,
    // Many an ".xls" export is really text, whose values must stay as they are written.
    raw: true,
    cellNF: true,
    cellHTML: false,
    // A formula with no result counts as an empty cell.
    sheetStubs: true,
    sheetRows: MAX_ROWS + 1,
  });
  const sheets = book.SheetNames.map((name, index) => ({
    name,
    isHidden: Boolean(book.Workbook?.Sheets?.[index]?.Hidden),
    ...readSheet(book.Sheets[name] ?? {}, book),
  }));
  return { sheets, hasDrawings: Object.keys(parts ?? {}).some((path) => /^xl\/(charts|media)\/./.test(path)) };
}

/** SheetJS cannot follow these parts of OpenDocument's formats, and prints a warning for each. */
function withoutConditions(parts: Parts): Parts {
  const plain = ["styles.xml", "content.xml"].flatMap((path) => {
    if (!parts[path]) return [];
    const xml = new TextDecoder()
      .decode(parts[path])
      .replace(/<(style:map|number:(quarter|week-of-year))\b[^<>]*\/>/g, "");
    return [[path, new TextEncoder().encode(xml)]];
  });
  return { ...parts, ...Object.fromEntries(plain) };
}

function readSheet(sheet: WorkSheet, book: WorkBook): Omit<Sheet, "name" | "isHidden"> {
  const data: CellObject[][] = sheet["!data"] ?? [];
  const rows: Sheet["rows"] = [];
  let width = 0;
  let isTooWide = false;
  data.slice(0, MAX_ROWS).forEach((row, index) => {
    const cells = Array.from(row.slice(0, MAX_COLUMNS), (cell) => (cell ? readCell(cell, book) : EMPTY));
    const filled = cells.findLastIndex(({ text }) => text) + 1;
    if (filled > 0) rows.push({ number: index + 1, cells: cells.slice(0, filled) });
    width = Math.max(width, filled);
    isTooWide ||= row.slice(MAX_COLUMNS).some(({ t }) => t !== "z");
  });
  const isTooLong = data.length > MAX_ROWS || utils.decode_range(sheet["!fullref"] ?? "A1").e.r >= MAX_ROWS;
  const notes = [
    isTooLong && `Only the first ${MAX_ROWS.toLocaleString("en")} rows are read.`,
    isTooWide && `Only the first ${MAX_COLUMNS} columns are read.`,
    rows.some(({ cells }) => cells.some((cell) => cell.isUncalculated)) &&
      "Some formulas were saved without their results, which a spreadsheet program works out on opening.",
  ];
  return {
    columns: Array.from({ length: width }, (_, column) => utils.encode_col(column)),
    rows,
    notes: notes.filter((note) => typeof note === "string"),
  };
}

function readCell({ t: type, v: value, w: shown, z: pattern, f: formula }: CellObject, book: WorkBook): Cell {
  if (formula && (type === "z" || value === undefined || (value === 0 && hasPlaceholderResults(book)))) {
    return { text: `=${formula}`, isUncalculated: true };
  }
  if (type === "z") return EMPTY;
  if (type !== "n" || typeof value !== "number") return { text: (shown ?? String(value ?? "")).trim() };
  // OpenDocument saves each cell as it was shown.
  const saved = book.bookType === "ods" ? shown?.trim() : undefined;
  const { text, exact } = readNumber(value, String(pattern ?? "General"), book, saved);
  return { text, isNumber: true, ...(exact && !text.startsWith(exact) && { exact }) };
}

/** SheetJS can format too, but gives up on such everyday patterns as `dd.mm.yyyy`. */
function readNumber(
  value: number,
  pattern: string,
  book: WorkBook,
  saved?: string,
): { text: string; exact: string | null } {
  const shown = (as: string, number: number): string =>
    format(as, number, { throws: false, invalid: String(number), nbsp: false }).trim();
  if (!isValidFormat(pattern) || !isDateFormat(pattern)) {
    const text = saved || shown(pattern, value);
    return { text, exact: exactNumber(value, text) };
  }
  const isTimeOnly = !/[dy]|mmm/i.test(pattern.replace(/\[.*?\]/g, ""));
  if (isTimeOnly) return { text: saved || shown(pattern, value), exact: null };
  const serial = book.Workbook?.WBProps?.date1904 ? value + DAYS_FROM_1900_TO_1904 : value;
  const exact = shown(Number.isInteger(serial) ? "yyyy-mm-dd" : "yyyy-mm-dd hh:mm:ss", serial);
  return { text: saved || (LOCAL_DATES.includes(pattern) ? exact : shown(pattern, serial)), exact };
}

/** XlsxWriter stores 0 for every formula, and asks Excel to calculate them all. */
function hasPlaceholderResults({ Workbook }: WorkBook): boolean {
  const { CalcPr } = (Workbook ?? {}) as { CalcPr?: { fullCalcOnLoad?: unknown } };
  return /^(1|true)$/.test(String(CalcPr?.fullCalcOnLoad));
}

/** Excel keeps 15 digits. Any beyond them are noise from binary fractions. */
function exactNumber(value: number, text: string): string | null {
  const rounded = (number: number): number => Number(number.toPrecision(15));
  const shown = Number(text.replace(/[^\d.]/g, "")) / (text.includes("%") ? 100 : 1);
  return rounded(shown) === rounded(Math.abs(value)) ? null : String(rounded(value));
}
