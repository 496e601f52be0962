import { codeOf } from "@/lib/base/plain-error";
import type { Statement } from "@/lib/policy/sql/statement";
import { type Changes, countedBetween, readCounters, totalOf } from "./changes";
import { isRefusal, UnsettledWrite } from "./failures";
import { FirstRows, rowCount } from "./rows";
import { begin, type Limits, type Link, send } from "./transaction";

/** A trial holds the locks of a real write without anyone's leave, so it gives way quickly. */
export const TRIAL: Limits = { statementSeconds: 5, lockSeconds: 1 };
/** While a statement waits for a table's lock, all who come after it wait too. */
const LOCK_SECONDS = 10;
const NOT_IN_TRANSACTION = "25001";

const UNKNOWN =
  "The outcome is unknown: the write was sent, and may or may not have been committed. It will not be sent again. " +
  "Read the data to find out before you repeat it.";
const PARTLY = "It was rolled back, except for anything that it had already committed by itself.";

interface Done {
  /** The statement's own count, where it has one. */
  count: number | null;
  report: string;
}

async function execute(link: Link, text: string): Promise<Done> {
  const returned = new FirstRows();
  const { command, count, columns } = await send(link, text)
    .raw()
    .forEach((row) => {
      link.gotRows();
      returned.add(row);
    });
  const cut = returned.hasMore ? `, of which these are the first ${returned.count}` : "";
  const tag = count === null ? command : `${command} ${count}: ${rowCount(count)}${cut}`;
  return { count, report: `${returned.toCsv(columns)}\n[Committed. ${tag}]`.trimStart() };
}

async function executeCounting(link: Link, { text, countedBy }: Statement): Promise<Done & { changes: Changes }> {
  const before = await readCounters(link);
  const done = await execute(link, text);
  // Deferred checks and triggers would otherwise wait for the commit.
  await send(link, "set constraints all immediate");
  const tables = countedBetween(before, await readCounters(link));
  return { ...done, changes: { rows: countedBy === "statement" ? (done.count ?? 0) : totalOf(tables), tables } };
}

export async function tryWrite(link: Link, statement: Statement): Promise<Changes> {
  await begin(link, "", TRIAL);
  const { changes } = await executeCounting(link, statement);
  await send(link, "rollback");
  return changes;
}

/** With `isExpected`, it commits only the changes that pass it, and otherwise rolls back and gives what it found. */
export async function commitWrite(
  link: Link,
  statement: Statement,
  seconds: number,
  isExpected: ((changes: Changes) => boolean) | null,
): Promise<{ report: string } | { unexpected: Changes }> {
  const alone = (): Promise<Done> =>
    irrevocably(link, () => execute(link, statement.text)).catch((error: unknown) => {
      throw isRefusal(error) ? new UnsettledWrite(PARTLY, { cause: error }) : error;
    });
  // A procedure or a block may commit as it goes, which it cannot do inside a transaction.
  if (statement.opaque) return alone();
  await begin(link, "", { statementSeconds: seconds, lockSeconds: LOCK_SECONDS });
  let done: Done;
  if (isExpected) {
    const counted = await executeCounting(link, statement);
    if (!isExpected(counted.changes)) return send(link, "rollback").then(() => ({ unexpected: counted.changes }));
    done = counted;
  } else {
    try {
      done = await execute(link, statement.text);
    } catch (error) {
      // VACUUM, CREATE INDEX CONCURRENTLY and their like are refused in this way before they do anything.
      if (codeOf(error) !== NOT_IN_TRANSACTION || statement.countedBy) throw error;
      await send(link, "rollback");
      return alone();
    }
  }
  await irrevocably(link, () => send(link, "commit"));
  return done;
}

/** For the one message that makes a write final. Unless the server itself says no, a failure tells nothing. */
async function irrevocably<T>({ signal }: Link, sendIt: () => Promise<T>): Promise<T> {
  signal.throwIfAborted();
  try {
    return await sendIt();
  } catch (error) {
    throw isRefusal(error) ? error : new UnsettledWrite(UNKNOWN, { cause: error });
  }
}
