import { names, splitArguments } from "./arguments";
import { type Command, hasUnknownProgram } from "./line";
import { MAYBE, matchWidely, YES } from "./match-widely";
import { shellPattern } from "./pattern";
import { baseName } from "./words";

export interface Danger {
  key: string;
  description: string;
}

const byPatterns = (key: string, description: string, ...patterns: string[]) =>
  patterns
    .flatMap((text) => shellPattern(text, false).commands)
    .map((pattern) => ({ pattern, danger: { key, description } }));

const PATTERNS = [
  ...byPatterns("recursive_delete", "Deletes folders and everything in them", "rm -r"),
  ...byPatterns("find_delete", "Deletes every file that the search finds", "find -delete"),
  ...byPatterns(
    "git_force_push",
    "Overwrites history on the remote",
    "git push --force",
    "git push --force-with-lease",
    "git push --mirror",
  ),
  ...byPatterns("git_reset_hard", "Discards uncommitted changes", "git reset --hard"),
  ...byPatterns("git_clean", "Deletes files that git does not track", "git clean --force"),
  ...byPatterns("git_branch_force_delete", "Deletes a branch even if it is not merged", "git branch -D"),
  ...byPatterns("sudo", "Runs a command as another user", "sudo", "doas", "su", "pkexec"),
  ...byPatterns("dd", "Copies raw bytes over a file or device", "dd"),
];

const DOWNLOAD: Danger = { key: "download_to_shell", description: "Runs a downloaded script unseen" };
const WORLD_WRITABLE: Danger = { key: "chmod_world_writable", description: "Lets everyone change these files" };
const SQL_DROP: Danger = { key: "sql_drop", description: "Drops part of a database" };
const SQL_TRUNCATE: Danger = { key: "sql_truncate", description: "Empties a table" };
const SQL_DELETE: Danger = { key: "sql_delete_all", description: "Deletes every row of a table" };

const DATABASE_CLIENTS = new Set(
  names("psql pgcli mysql mycli mariadb sqlite sqlite3 duckdb sqlcmd sqlplus clickhouse-client cockroach cqlsh usql"),
);
const CONTAINER_TOOLS = new Set(names("docker docker-compose podman kubectl"));

/** `possible` is also true when only an expansion could make the command dangerous. */
export function dangerOf(command: Command): { danger: Danger | null; possible: boolean } {
  const found = (command.runsDownload ? DOWNLOAD : null) ?? chmodDanger(command) ?? sqlDanger(command);
  if (found) return { danger: found, possible: true };
  let possible = hasUnknownProgram(command);
  for (const { pattern, danger } of PATTERNS) {
    const match = pattern.written.program === command.program ? matchWidely(pattern, command) : null;
    if (match === YES) return { danger, possible: true };
    possible ||= match === MAYBE;
  }
  return { danger: null, possible };
}

function chmodDanger({ program, words }: Command): Danger | null {
  if (program !== "chmod") return null;
  const mode = splitArguments(words.slice(1), "").operands[0]?.text ?? "";
  const opens = (clause: string): boolean =>
    /^[ugoa]*/.exec(clause)?.[0].match(/[oa]/) != null && /[+=][rxXst]*w/.test(clause);
  return /^[0-7]*[2367]$/.test(mode) || mode.split(",").some(opens) ? WORLD_WRITABLE : null;
}

function sqlDanger({ program, words, input }: Command): Danger | null {
  const reachesClient = CONTAINER_TOOLS.has(program) && words.some(({ text }) => DATABASE_CLIENTS.has(baseName(text)));
  if (!DATABASE_CLIENTS.has(program) && !reachesClient) return null;
  const statements = [...words.map(({ text }) => text.replace(/^(--[\w-]+=|-[a-zA-Z])/, "")), input.text ?? ""]
    .map((sql) => sql.replace(/'[^']*'|--[^\n]*|\/\*[^*]*\*\//g, " "))
    .flatMap((sql) => sql.split(";"));
  if (statements.some((sql) => /\bdrop\s+\w/i.test(sql))) return SQL_DROP;
  if (statements.some((sql) => /\btruncate\s+[\w"`\uE000]/i.test(sql))) return SQL_TRUNCATE;
  return statements.some((sql) => /\bdelete\s+from\b/i.test(sql) && !/\bwhere\b/i.test(sql)) ? SQL_DELETE : null;
}
