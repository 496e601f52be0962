import * as z from "zod";
import { db, retryWhileDatabaseDown } from "@/db/client";
import { sha256 } from "@/lib/base/digest";
import { PlainError } from "@/lib/base/plain-error";
import { type ConnectionRow, connectionNamed } from "@/lib/connections/connections";
import { type Changes, effectsOf } from "@/lib/connections/postgres/changes";
import { withDatabase } from "@/lib/connections/postgres/connect";
import { describeFailure, isRefusal, UnsettledWrite, wasHeldUp } from "@/lib/connections/postgres/failures";
import { describeLoss } from "@/lib/connections/postgres/losses";
import { readFirstRows } from "@/lib/connections/postgres/read";
import type { Link } from "@/lib/connections/postgres/transaction";
import { commitWrite, tryWrite } from "@/lib/connections/postgres/write";
import { openSecrets } from "@/lib/connections/secrets";
import { judge } from "@/lib/policy/judge";
import { parseQuery } from "@/lib/policy/sql/parse";
import type { Statement } from "@/lib/policy/sql/statement";
import { isRead } from "@/lib/policy/sql/verbs";
import { filledText } from "@/lib/protocol/common";
import { defineTool, type Preview, type PreviewContext, type ToolContext, type ToolResult } from "@/lib/tools/tool";
import { previewSave, saveRows } from "./save";

const DEFAULT_TIMEOUT_SECONDS = 30;
const SAVE_TIMEOUT_SECONDS = 300;
const MAX_TIMEOUT_SECONDS = 3600;
/** For a server that does not even answer with its own time-out. */
const TRIAL_TIMEOUT_SECONDS = 15;

const schema = z
  .object({
    connection: filledText.describe("The name of a postgres connection."),
    query: filledText.describe("One statement."),
    save_as: filledText.nullish().describe("With a SELECT: a file in the workspace that gets all the rows, as CSV."),
    timeout: z
      .number()
      .positive()
      .max(MAX_TIMEOUT_SECONDS, { error: `counts seconds, and is at most ${MAX_TIMEOUT_SECONDS}` })
      .nullish()
      .describe(`Seconds: ${DEFAULT_TIMEOUT_SECONDS} unless given, or ${SAVE_TIMEOUT_SECONDS} with save_as.`),
  })
  .superRefine(({ query, save_as }, context) => {
    const { statements, problem } = parseQuery(query);
    if (problem) context.addIssue({ code: "custom", path: ["query"], message: problem });
    else if (save_as && statements[0]?.verbs.join() !== "select")
      context.addIssue({ code: "custom", path: ["save_as"], message: "goes only with a SELECT that changes nothing" });
  });
type Arguments = z.output<typeof schema>;

export const sqlTool = defineTool({
  name: "sql",
  description: [
    "Runs one statement on a Postgres connection, and gives the first 100 rows as CSV.",
    "Reads run at once. A write waits for a person, who is shown how many rows it would change.",
    "Each call is a transaction of its own, so there is no BEGIN or SET.",
  ].join(" "),
  schema,
  checksApprovedBase: true,
  async preview(args, context) {
    const [connection, statement] = await prepare(args, context.userId);
    if (args.save_as) return previewSave(args.save_as, context);
    return onlyReads(statement) ? null : previewWrite(connection, statement, context);
  },
  async run(args, context) {
    const [connection, statement] = await prepare(args, context.userId);
    const { save_as } = args;
    const seconds = args.timeout ?? (save_as ? SAVE_TIMEOUT_SECONDS : DEFAULT_TIMEOUT_SECONDS);
    const { approvedBase } = context;
    if (save_as && approvedBase && approvedBase !== (await previewSave(save_as, context)).base)
      return { askAgain: true, output: "" };
    const work = async (link: Link): Promise<ToolResult> => {
      if (save_as) return saveRows(link, statement.text, seconds, save_as, context);
      if (onlyReads(statement))
        return { output: link.notices.before(await readFirstRows(link, statement.text, seconds)) };
      return runWrite(link, connection, statement, seconds, context);
    };
    return onConnection(connection, seconds, context.cancel.signal, work).catch((error: unknown) => ({
      failed: true,
      output: explain(error, statement, context.cancel.signal),
      details: error instanceof UnsettledWrite && !isRefusal(error.cause) ? { outcome_unknown: true } : {},
    }));
  },
});

async function prepare({ connection, query }: Arguments, userId: string): Promise<[ConnectionRow, Statement]> {
  const row = await retryWhileDatabaseDown(() => connectionNamed(db(), userId, "postgres", connection));
  return [row, parseQuery(query).statements[0] as Statement];
}

function onlyReads({ verbs }: Statement): boolean {
  return verbs.every(isRead);
}

async function onConnection<T>(
  connection: ConnectionRow,
  seconds: number,
  stop: AbortSignal,
  work: (link: Link) => Promise<T>,
): Promise<T> {
  const timeLimit = AbortSignal.timeout(Math.ceil(seconds * 1000));
  const signal = AbortSignal.any([stop, timeLimit]);
  try {
    return await withDatabase({ url: connection.url, ...openSecrets(connection) }, signal, work);
  } catch (error) {
    if (!timeLimit.aborted) throw error;
    const late = new PlainError(`Timed out after ${seconds} s.`);
    throw error instanceof UnsettledWrite ? new UnsettledWrite(error.message, { cause: late }) : late;
  }
}

/** An approval holds for this database and, where the card gave them, for these counts. */
function baseOf({ url }: ConnectionRow, changes: Changes | null): string {
  return sha256(JSON.stringify([url, changes]));
}

async function previewWrite(
  connection: ConnectionRow,
  statement: Statement,
  context: PreviewContext,
): Promise<Preview> {
  const uncounted = (why?: string): Preview => ({
    effects: why ? { summary: `The rows were not counted, because ${why}` } : undefined,
    base: baseOf(connection, null),
  });
  const { signal } = context.cancel;
  const { loss } = statement;
  if (loss && connection.trial && loss.tables.length + loss.schemas.length > 0) {
    try {
      const summary = await onConnection(connection, TRIAL_TIMEOUT_SECONDS, signal, (link) => describeLoss(link, loss));
      // Not a part of the base: a table that is in use would never be dropped.
      return summary ? { ...uncounted(), effects: { summary } } : uncounted();
    } catch (error) {
      signal.throwIfAborted();
      return uncounted(wasHeldUp(error) ? "that met a lock or took too long" : "they could not be read");
    }
  }
  if (!statement.countedBy || !connection.trial) return uncounted();
  try {
    const changes = await onConnection(connection, TRIAL_TIMEOUT_SECONDS, signal, (link) => tryWrite(link, statement));
    return { effects: effectsOf(changes), base: baseOf(connection, changes) };
  } catch (error) {
    // Not a fault of the call, which a worker that is shutting down leaves to the next.
    signal.throwIfAborted();
    if (wasHeldUp(error)) return uncounted("the trial met a lock or took too long");
    // An error can quote the data, so it goes only to those who may read without asking.
    if (isRefusal(error) && !mayRead(connection, context)) return uncounted("the trial failed");
    throw new PlainError(explain(error, statement, signal));
  }
}

function mayRead({ name }: ConnectionRow, { policy }: PreviewContext): boolean {
  const read = { tool: "sql", arguments: { connection: name, query: "select" } };
  return judge(read, { ...policy, recentCalls: [] }).verdict === "allow";
}

async function runWrite(
  link: Link,
  connection: ConnectionRow,
  statement: Statement,
  seconds: number,
  { approvedBase, progress }: ToolContext,
): Promise<ToolResult> {
  const mustCount = approvedBase !== null && approvedBase !== baseOf(connection, null);
  // The person edited it into a statement that has no count, or the connection now leads elsewhere.
  if (mustCount && !statement.countedBy) return { askAgain: true, output: "" };
  const isExpected = mustCount ? (changes: Changes) => baseOf(connection, changes) === approvedBase : null;
  const result = await commitWrite(link, statement, seconds, isExpected);
  if ("report" in result) return { output: link.notices.before(result.report) };
  progress(`Rolled back, because this is not what was approved: ${effectsOf(result.unexpected).summary}.\n`);
  return { askAgain: true, output: "" };
}

function explain(error: unknown, statement: Statement, stop: AbortSignal): string {
  const isReadOnly = onlyReads(statement);
  const isUnsettled = error instanceof UnsettledWrite;
  const cause = !stop.aborted && describeFailure(isUnsettled ? error.cause : error, isReadOnly);
  return [cause, isUnsettled ? error.message : !isReadOnly && "Nothing was committed."].filter(Boolean).join("\n");
}
