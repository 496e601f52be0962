import { type Loss, lossOf } from "./losses";
import { changesRows, isActingFunction, isRead, verbOf } from "./verbs";

/** What one statement would do, as far as its text tells. */
export interface Statement {
  /** Without the semicolon and what follows it. */
  text: string;
  /** Its own verb, then those of all that it runs within. An allow rule is needed for each write among them. */
  verbs: string[];
  /** What it amounts to as well, such as the `drop` in ALTER TABLE … DROP COLUMN. Only deny and ask rules see these. */
  implied: string[];
  /** It runs code that may do anything: DO or CALL. */
  opaque: boolean;
  /** Whose count says how many rows it changes: its own, or only the tables'. Null where it must not be tried. */
  countedBy: "statement" | "tables" | null;
  loss: Loss | null;
  problem: string | null;
}

/** A node of the parser's tree, or its fields. */
type Tree = { [key: string]: unknown };

const isTree = (value: unknown): value is Tree => typeof value === "object" && value !== null;

/** A capital marks a kind of node. `selectStmt` is only a field. */
const isStatement = (key: string): boolean => /^[A-Z]\w*Stmt$/.test(key);

const SESSION_ONLY =
  "It would last only for its database session, and each call has a session and a transaction of its own.";
const COPY_WITH_CLIENT = "COPY cannot use STDIN or STDOUT here. Use INSERT, or a SELECT with save_as.";

export function statementOf(node: Tree, text: string): Statement {
  const [[kind, fields] = ["", {}]] = Object.entries(node) as [string, Tree][];
  const verb = verbOf(kind, fields);
  const plain = {
    text,
    verbs: verb ? [verb] : [],
    implied: [],
    opaque: false,
    countedBy: null,
    loss: null,
    problem: null,
  };
  if (!verb) return { ...plain, problem: SESSION_ONLY };
  // Without ANALYZE, the statement that it explains does not run.
  if (verb === "explain" && !analyses(fields)) return plain;

  const { verbs, implied, changes } = verbsWithin(node, verb);
  const isRowsOnly = changes > 0 && verb !== "explain" && verbs.every(canBeTried);
  return {
    text,
    verbs,
    implied: verb === "do" ? verbsNamedIn(text) : implied,
    opaque: verb === "do" || verb === "call",
    countedBy: isRowsOnly ? (changesRows(verb) && changes === 1 ? "statement" : "tables") : null,
    loss: lossOf(kind, fields),
    problem: verb === "copy" && !fields.filename ? COPY_WITH_CLIENT : null,
  };
}

/** A block's code may build its statements from strings, so any mention counts. */
function verbsNamedIn(code: string): string[] {
  const words = code
    .toLowerCase()
    .match(/\b(select|insert|update|delete|merge|truncate|create|alter|drop|grant|revoke)\b/g);
  return [...new Set(words)];
}

function canBeTried(verb: string): boolean {
  return isRead(verb) || changesRows(verb) || verb === "lock";
}

/** Whatever its value, since Postgres reads many spellings of true. */
function analyses({ options }: Tree): boolean {
  return JSON.stringify(options ?? []).includes('"defname":"analyze"');
}

function verbsWithin(root: Tree, own: string): Pick<Statement, "verbs" | "implied"> & { changes: number } {
  const [verbs, implied] = [new Set([own]), new Set<string>()];
  let changes = 0;
  // Not recursive, since a long expression makes a very deep tree.
  const pending = [root];
  for (let tree = pending.pop(); tree; tree = pending.pop()) {
    for (const key in tree) {
      const fields = tree[key];
      if (!isTree(fields)) continue;
      pending.push(fields);
      const verb = isStatement(key) ? verbOf(key, fields) : addedBy(key, fields);
      if (verb && !isValuesList(fields)) verbs.add(verb);
      if (verb && isStatement(key) && changesRows(verb)) changes++;
      const amountsTo = impliedBy(key, fields);
      if (amountsTo) implied.add(amountsTo);
    }
  }
  return { verbs: [...verbs], implied: [...implied].filter((verb) => !verbs.has(verb)), changes };
}

/** The parser makes a SELECT of the VALUES in an INSERT, though it reads nothing. */
function isValuesList(fields: Tree): boolean {
  return fields.valuesLists !== undefined;
}

function addedBy(key: string, fields: Tree): string | null {
  if (key === "intoClause") return "create";
  if (key === "LockingClause") return "lock";
  if (key === "onConflictClause") return fields.action === "ONCONFLICT_UPDATE" ? "update" : null;
  if (key !== "String") return null;
  // Taking a number from a sequence is a part of inserting, and no reason to withhold a trial.
  if (fields.sval === "nextval") return "insert";
  // Any name, because `(pid).pg_cancel_backend` is a call too.
  return isActingFunction(String(fields.sval)) ? "call" : null;
}

function impliedBy(key: string, fields: Tree): string | null {
  if (key === "MergeWhenClause")
    return /INSERT|UPDATE|DELETE/.exec(String(fields.commandType))?.[0].toLowerCase() ?? null;
  if (key === "AlterTableCmd") return /^AT_Drop(Column|Constraint)$/.test(String(fields.subtype)) ? "drop" : null;
  if (key === "CopyStmt") return fields.is_from ? "insert" : "select";
  if (key === "TruncateStmt") return "delete";
  return key === "returningClause" ? "select" : null;
}
