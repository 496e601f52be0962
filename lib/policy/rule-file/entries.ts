import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import Papa from "papaparse";
import type { LeftOut, LineProblem } from "@/lib/protocol/rule-files";
import { type Permission, permissionsIn } from "./claude-code/settings";

/** One rule as the file gives it, before its values are understood. */
export interface Entry {
  line: number;
  fields: Record<string, unknown>;
  remark?: string;
}

export type Found = Entry | Permission | LeftOut | LineProblem;

const DELIMITERS = [",", ";", "\t", "|"];
const MAX_TITLE_ROWS = 20;

/** Splits JSON, JSON Lines, Claude Code's settings, a spreadsheet's CSV or plain lines such as `deny shell git push` into entries. */
export function entriesOf(file: string): Found[] {
  const text = file
    .replace(/^\uFEFF/, "")
    .replace(/\r\n?/g, "\n")
    .replace(/^```\w*$/gm, "");
  const lines = text.split("\n");
  const first = lines.find((line) => !/^\s*($|#|\/\/)/.test(line))?.trim() ?? "";
  if (/^\{.*"action".*\},?$/i.test(first) && !/^\{\s*"rules"/.test(first)) return fromJsonLines(lines);
  if (/^([[{]|\/\*)/.test(first)) return fromJson(text, 0);
  return fromSheet(lines) ?? fromPlainLines(lines);
}

export function fieldName(written: string): string {
  return written
    .trim()
    .toLowerCase()
    .replace(/[\s-]+/g, "_");
}

function lineCounter(text: string, linesBefore: number): (offset: number) => number {
  let [position, line] = [0, linesBefore + 1];
  return (offset) => {
    for (; position < offset; position++) if (text[position] === "\n") line++;
    return line;
  };
}

function fromJson(text: string, linesBefore: number): Found[] {
  const lineAt = lineCounter(text, linesBefore);
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true });
  if (errors[0]) {
    const cause = printParseErrorCode(errors[0].error)
      .replace(/\B[A-Z]/g, " $&")
      .toLowerCase();
    return [{ line: lineAt(errors[0].offset), message: `This is not valid JSON: ${cause}.` }];
  }
  const permissions = root && permissionsIn(root, lineAt);
  if (permissions) return permissions;
  const list =
    root?.children?.find((child) => child.type === "property" && child.children?.[0]?.value === "rules")
      ?.children?.[1] ?? root;
  const nodes: Node[] = list?.type === "array" ? (list.children ?? []) : list ? [list] : [];
  return nodes.map((node) => {
    const line = lineAt(node.offset);
    if (node.type === "string") return fromWords(node.value, line);
    return node.type === "object"
      ? { line, fields: getNodeValue(node) }
      : { line, message: "A rule must be an object." };
  });
}

function fromJsonLines(lines: string[]): Found[] {
  return lines.flatMap((line, index) =>
    /^\s*($|#|\/\/)/.test(line) ? [] : fromJson(line.replace(/,\s*$/, ""), index),
  );
}

/** Null when no row near the top names the columns. */
function fromSheet(lines: string[]): Found[] | null {
  for (const [headerAt, header] of lines.slice(0, MAX_TITLE_ROWS).entries()) {
    for (const delimiter of DELIMITERS) {
      const columns = header.split(delimiter).map((cell) => fieldName(cell.replaceAll('"', "")));
      if (columns.includes("action") && columns.includes("pattern"))
        return rowsOf(lines, headerAt + 1, columns, delimiter);
    }
  }
  return null;
}

function rowsOf(lines: string[], start: number, columns: string[], delimiter: string): Found[] {
  const repeated = columns.find((column, index) => column && columns.indexOf(column) !== index);
  if (repeated) return [{ line: start, message: `Two columns are named ${repeated}.` }];
  const body = lines.slice(start).join("\n");
  const lineAt = lineCounter(body, start);
  const found: Found[] = [];
  let offset = 0;
  Papa.parse<string[]>(body, {
    delimiter,
    newline: "\n",
    step: ({ data, errors, meta }) => {
      const line = lineAt(offset);
      offset = meta.cursor;
      const cells = data.map((cell) =>
        cell.trim().replace(/^"(.*)"$/s, (quoted, inner) => (/^\s/.test(cell) ? inner : quoted)),
      );
      const isHeaderAgain = cells.every((cell, index) => fieldName(cell) === (columns[index] ?? ""));
      if (!cells.some(Boolean) || cells[0]?.startsWith("#") || isHeaderAgain) return;
      if (errors.length) found.push({ line, message: "A quotation mark is not closed." });
      else if (cells.slice(columns.length).some(Boolean)) {
        found.push({
          line,
          message: `This row has more cells than the header. Put a value that holds “${delimiter}” in double quotes.`,
        });
      } else {
        const filled = columns.flatMap((column, index) => (column && cells[index] ? [[column, cells[index]]] : []));
        found.push({ line, fields: Object.fromEntries(filled) });
      }
    },
  });
  return found;
}

function fromPlainLines(lines: string[]): Found[] {
  return lines.flatMap((line, index) => (/^\s*($|#)/.test(line) ? [] : fromWords(line, index + 1)));
}

function fromWords(text: string, line: number): Found {
  const [, action, tool, pattern] = /^(allow|ask|deny)\s+(\S+)\s+(.+)$/is.exec(text.trim()) ?? [];
  if (pattern) return { line, fields: { action, tool, pattern } };
  return {
    line,
    message: "Expected a rule such as “deny shell git push”, or a header row that names action, tool and pattern.",
  };
}
