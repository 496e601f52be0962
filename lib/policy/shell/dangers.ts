import { names, splitArguments } from "./arguments";
import { deletesInBulk, discardsChanges, isGitDryRun } from "./discards";
import { type Command, hasUnknownProgram } from "./line";
import { MAYBE, matchWidely, YES } from "./match-widely";
import { shellPattern } from "./pattern";
import { baseName } from "./words";

export interface Danger {
  key: string;
  description: string;
  /** All that it can harm is files of the workspace, or the session's own. */
  inWorkspace: boolean;
  /** It is only a warning: any allow rule that matches covers it. */
  yieldsToWildcards?: true;
}

const inside = (key: string, description: string): Danger => ({ key, description, inWorkspace: true });
const outside = (key: string, description: string): Danger => ({ key, description, inWorkspace: false });

export const FORCED_PUSH = outside("git_force_push", "Overwrites history on the remote");
const DOWNLOAD = outside("download_to_shell", "Runs a downloaded script unseen");
const SQL_DROP = outside("sql_drop", "Drops part of a database");
const SQL_TRUNCATE = outside("sql_truncate", "Empties a table");
const SQL_DELETE = outside("sql_delete_all", "Deletes every row of a table");
const WORLD_WRITABLE = inside("chmod_world_writable", "Lets everyone change these files");
const DISCARD = inside("git_discard", "Discards uncommitted changes");
const BULK_DELETE = inside("bulk_delete", "Deletes files that the line does not name one by one");

const written = (danger: Danger, patterns: string) =>
  shellPattern(patterns, false).commands.map((pattern) => ({ pattern, danger }));

/** Those that act outside the workspace come first, so that a command of both kinds is reported as one of them. */
const PATTERNS = [
  ...written(FORCED_PUSH, "git push --force; git push --force-with-lease; git push --mirror"),
  ...written(outside("sudo", "Runs a command as another user"), "sudo; doas; su; pkexec"),
  ...written(inside("recursive_delete", "Deletes folders and everything in them"), "rm -r; rimraf"),
  ...written(inside("find_delete", "Deletes every file that the search finds"), "find -delete"),
  ...written(inside("mirror_delete", "Deletes the files that the source lacks"), "rsync --del*"),
  ...written(inside("git_reset_hard", "Discards uncommitted changes"), "git reset --hard"),
  ...written(
    DISCARD,
    `git checkout --force; git switch --force; git switch --discard-changes; git checkout-index --force
    git read-tree --reset -u; git worktree remove --force; git submodule deinit --force; git submodule update --force
    git reset --merge`,
  ),
  ...written(inside("git_stash_drop", "Discards stashed changes"), "git stash drop; git stash clear"),
  ...written(inside("git_clean", "Deletes files that git does not track"), "git clean --force"),
  ...written(inside("git_branch_force_delete", "Deletes a branch even if it is not merged"), "git branch -D"),
  ...written(
    inside("git_prune", "Discards commits that no branch holds"),
    "git reflog expire; git reflog delete; git gc --prune=now; git gc --prune=all; git prune; git update-ref -d",
  ),
  ...written(inside("dd", "Copies raw bytes over a file or device"), "dd"),
];

const DATABASE_CLIENTS = new Set(
  names("psql pgcli mysql mycli mariadb sqlite sqlite3 duckdb sqlcmd sqlplus clickhouse-client cockroach cqlsh usql"),
);
const CONTAINER_TOOLS = new Set(names("docker docker-compose podman kubectl"));

interface Finding {
  danger: Danger | null;
  /** Also true when only an expansion could make the command dangerous. */
  possible: boolean;
}

export function dangerOf(
  command: Command,
  reachesOutside: (command: Command) => boolean,
  exists: (path: string) => boolean,
): Finding {
  const { danger, possible } = find(command, exists);
  return {
    danger: danger?.inWorkspace && reachesOutside(command) ? { ...danger, inWorkspace: false } : danger,
    possible,
  };
}

function find(command: Command, exists: (path: string) => boolean): Finding {
  if (isGitDryRun(command)) return { danger: null, possible: false };
  const found = (command.runsDownload ? DOWNLOAD : null) ?? sqlDanger(command);
  if (found) return { danger: found, possible: true };
  let possible = hasUnknownProgram(command);
  for (const { pattern, danger } of PATTERNS) {
    const match = pattern.written.program === command.program ? matchWidely(pattern, command) : null;
    if (match === YES) return { danger, possible: true };
    possible ||= match === MAYBE;
  }
  const loss = discardsChanges(command, exists) ? DISCARD : deletesInBulk(command) ? BULK_DELETE : null;
  const danger = loss ?? chmodDanger(command);
  return { danger, possible: possible || danger !== null };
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
