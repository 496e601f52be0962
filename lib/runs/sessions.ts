import { eq, sql } from "drizzle-orm";
import type { Queryable } from "@/db/client";
import { notify } from "@/db/notifications";
import { prebuilt, prebuiltUpdate } from "@/db/prebuilt";
import { sessions } from "@/db/schema/sessions";
import type { Tx } from "@/db/transaction";
import type { Spending } from "@/lib/protocol/cost";
import { notFound } from "@/lib/protocol/errors";

export type SessionRow = typeof sessions.$inferSelect;

const selectSession = (q: Queryable) =>
  q
    .select()
    .from(sessions)
    .where(eq(sessions.id, sql.placeholder("id")));
const readRow = prebuilt(selectSession);
const lockRow = prebuilt((q) => selectSession(q).for("no key update"));
const updateRow = prebuiltUpdate(sessions);

export async function findSession(q: Queryable, id: string): Promise<SessionRow | undefined> {
  return (await readRow(q, { id }))[0];
}

/** Every change to a session, its runs, calls or gates takes this lock first. */
export async function lockSession(tx: Tx, id: string): Promise<SessionRow> {
  const [session] = await lockRow(tx, { id });
  if (!session) throw notFound("session");
  return session;
}

export async function updateSession(tx: Tx, session: SessionRow, changes: Partial<SessionRow>): Promise<void> {
  await updateRow(tx, session.id, changes);
  Object.assign(session, changes);
}

export const spendingOf = ({ cost, unpricedTokens }: SessionRow): Spending => ({
  cost,
  unpriced_tokens: unpricedTokens,
});

/** Tells the owner's open lists that this session's line has changed. */
export function notifySessionList(tx: Tx, session: Pick<SessionRow, "id" | "userId">): void {
  notify(tx, "activity", `${session.userId} ${session.id}`);
}

const TITLE_LENGTH = 60;

/** The first line of a text, cut to the length of a title. */
export function titleFrom(text: string): string {
  const [line = ""] = text
    .trimStart()
    .slice(0, 4 * TITLE_LENGTH)
    .split("\n");
  const letters = [...line.trim()];
  if (letters.length <= TITLE_LENGTH) return letters.join("");
  // At the end of a word, unless the script has no spaces or the word is most of the title.
  const space = letters.lastIndexOf(" ", TITLE_LENGTH - 1);
  return `${letters.slice(0, space > TITLE_LENGTH / 2 ? space : TITLE_LENGTH - 1).join("")}…`;
}
