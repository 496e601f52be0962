import { type ReactNode, useState } from "react";
import { Select } from "@/app/ui/field";
import { useLoaded } from "@/app/ui/use-api";
import { Waiting } from "@/app/ui/waiting";
import { formatBytes } from "@/lib/protocol/files";
import { isAmount, LAST_HEADER_ROW, NO_SEPARATOR } from "@/lib/text/csv";
import type { CsvChoices, CsvFile } from "@/lib/text/csv-file";
import { ENCODINGS } from "@/lib/text/decode";
import { Grid } from "./grid";
import { readAside } from "./read-aside";
import { loadStart, NoPreview, Shortfall, type ViewerProps } from "./viewer";

const MOST_BYTES = 20 * 1024 * 1024;
const SAMPLE_ROWS = 200;
const SEPARATORS = { ",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Space", [NO_SEPARATOR]: "None" };

export default function CsvViewer({ file, label }: ViewerProps): ReactNode {
  const [chosen, setChosen] = useState<Partial<CsvChoices>>({});
  const start = useLoaded(file.url, () => loadStart(file.url, MOST_BYTES));
  const { bytes, isCut = false } = start.data ?? {};
  const read = bytes ? () => readAside("csv", [bytes, chosen, isCut]) : null;
  const reading = useLoaded(JSON.stringify(chosen), read, { keepPrevious: true });
  if (!reading.data) return <Waiting {...(bytes ? reading : start)} />;
  if ("problem" in reading.data) return <NoPreview>{reading.data.problem}</NoPreview>;
  const table = reading.data.content;
  if (!table) return <NoPreview>It holds zero bytes, so it is not plain text. Download it to open it.</NoPreview>;

  const sample = table.rows.slice(0, SAMPLE_ROWS);
  const isNumeric = (sample[0] ?? []).map((_, column) => sample.every((row) => !row[column] || isAmount(row[column])));
  const cellsOf = (row: string[]) => row.map((text, column) => ({ text, isNumber: isNumeric[column] }));
  return (
    <>
      <Assumptions table={{ ...table, ...chosen }} onChange={(choice) => setChosen({ ...chosen, ...choice })} />
      <Shortfall notes={[table.problem, isCut && `Only the first ${formatBytes(MOST_BYTES)} are read.`]} />
      <Grid
        label={label}
        caption={table.titles.join("\n")}
        header={table.header && cellsOf(table.header)}
        rows={table.rows}
        cellsOf={cellsOf}
        count={table.rowCount}
        isCut={isCut}
      />
    </>
  );
}

function Assumptions({ table, onChange }: { table: CsvFile; onChange(choice: Partial<CsvChoices>): void }): ReactNode {
  const lastRow = Math.max(Math.min(table.headerRow + table.rowCount, LAST_HEADER_ROW), table.headerRow);
  return (
    <div className="flex shrink-0 flex-wrap gap-2 border-b px-3 py-2">
      <Choice
        label="Separator"
        value={table.separator}
        options={Object.entries({ [table.separator]: table.separator, ...SEPARATORS })}
        onChange={(separator) => onChange({ separator })}
      />
      <Choice
        label="Header"
        value={String(table.headerRow)}
        options={Array.from({ length: lastRow + 1 }, (_, row) => [String(row), row ? `Row ${row}` : "None"])}
        onChange={(row) => onChange({ headerRow: Number(row) })}
      />
      <Choice
        label="Encoding"
        value={table.encoding}
        options={ENCODINGS.map((name) => [
          name,
          name.toUpperCase().replace("WINDOWS", "Windows").replace("MACINTOSH", "Mac Roman"),
        ])}
        onChange={(encoding) => onChange({ encoding })}
      />
    </div>
  );
}

interface ChoiceProps {
  label: string;
  value: string;
  options: [value: string, name: string][];
  onChange(value: string): void;
}

function Choice({ label, value, options, onChange }: ChoiceProps): ReactNode {
  return (
    <div className="grow">
      <p aria-hidden className="mb-1 text-xs text-muted">
        {label}
      </p>
      <Select aria-label={label} value={value} onChange={(event) => onChange(event.target.value)}>
        {options.map(([each, name]) => (
          <option key={each} value={each}>
            {name}
          </option>
        ))}
      </Select>
    </div>
  );
}
