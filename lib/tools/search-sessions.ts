import { and, asc, desc, eq, ilike, isNull, ne, or, type SQL, sql } from "drizzle-orm";
import * as z from "zod";
import { db } from "@/db/client";
import { storable } from "@/db/columns";
import { calls, messages, sessions } from "@/db/schema/sessions";
import { PlainError } from "@/lib/base/plain-error";
import { idSchema } from "@/lib/protocol/common";
import { callLine } from "@/lib/runs/call-line";
import { inConversation } from "@/lib/runs/messages";
import { holding, mentions, searchTerms } from "@/lib/runs/search";
import { findSession, type SessionRow } from "@/lib/runs/sessions";
import { defineTool, type ToolResult } from "./tool";

const MOST_SESSIONS = 10;
const MOST_EXCERPTS = 3;
const EXCERPT_CHARS = 300;
const PAGE_CHARS = 20_000;

const SPEAKERS = { user: "Person", assistant: "Agent" };

export const searchSessionsTool = defineTool({
  name: "search_sessions",
  description: "Finds this person's earlier sessions, newest first, or reads the messages and tool calls of one.",
  schema: z.object({
    query: z.string().max(200).nullish().describe("A few words, which must all occur. Without any, the latest."),
    session_id: idSchema.nullish().describe("Read this session instead."),
    offset: z.number().int().min(0).max(1e9).nullish().describe("Where a result said to go on."),
  }),
  async run({ query, session_id: wanted, offset }, { sessionId, userId, workspace }) {
    if ((await findSession(db(), sessionId))?.shared)
      throw new PlainError("The whole team can read this session, so the person's other sessions are closed to it.");
    const isEarlier = and(eq(sessions.userId, userId), ne(sessions.id, sessionId));
    return wanted
      ? readSession(and(isEarlier, eq(sessions.id, wanted)), offset ?? 0, workspace.id)
      : search(isEarlier, query ?? "", offset ?? 0);
  },
});

function headingOf({ id, title, updatedAt }: SessionRow): string {
  return `## ${JSON.stringify(title ?? "Untitled")}, ${updatedAt.toLocaleDateString("sv")}, session_id ${id}`;
}

async function search(among: SQL | undefined, query: string, offset: number): Promise<ToolResult> {
  const found = await db()
    .select()
    .from(sessions)
    .where(and(among, mentions(query)))
    .orderBy(desc(sessions.updatedAt), desc(sessions.id))
    .offset(offset)
    .limit(MOST_SESSIONS + 1);
  if (found.length === 0) return { output: "No earlier session has all of these words. Try fewer, or shorter ones." };
  const shown = found.slice(0, MOST_SESSIONS);
  const parts: string[] = [];
  for (const session of shown)
    parts.push([headingOf(session), ...(await excerptsOf(session.id, searchTerms(query)))].join("\n"));
  if (found.length > shown.length) parts.push(`[There are more. Go on with offset=${offset + shown.length}.]`);
  const count = shown.length === 1 ? "1 earlier session" : `${shown.length} earlier sessions`;
  return { output: parts.join("\n\n"), shownOutput: `Found ${count}. Only the agent is shown which.` };
}

/** From the messages that hold most of the terms, each around the first that it holds. */
async function excerptsOf(sessionId: string, terms: string[]): Promise<string[]> {
  const holds = terms.map((term) => ilike(messages.content, holding(term)));
  const places = terms.map((term) => sql`nullif(strpos(lower(${messages.content}), lower(${storable(term)})), 0)`);
  const place = sql`coalesce(${sql.join([...places, sql`1`], sql`, `)})`;
  const start = sql`greatest(${place} - ${EXCERPT_CHARS / 3}, 1)`;
  const rows = await db()
    .select({ role: messages.role, text: sql<string>`substr(${messages.content}, ${start}, ${EXCERPT_CHARS})` })
    .from(messages)
    .where(and(eq(messages.sessionId, sessionId), ne(messages.content, ""), or(...holds)))
    .orderBy(
      ...(holds.length > 0
        ? [
            desc(
              sql.join(
                holds.map((one) => sql`(${one})::int`),
                sql` + `,
              ),
            ),
          ]
        : []),
      asc(messages.position),
    )
    .limit(MOST_EXCERPTS);
  return rows.map(({ role, text }) => `${SPEAKERS[role]}: …${text.replace(/\s+/g, " ")}…`);
}

/** To do a thing again, the model needs the commands and file names as much as what was said. */
async function transcriptOf(sessionId: string): Promise<string> {
  const said = await db()
    .select({ id: messages.id, role: messages.role, content: messages.content })
    .from(messages)
    .where(inConversation(sessionId, null))
    .orderBy(asc(messages.position));
  const made = await db()
    .select({ messageId: calls.messageId, name: calls.name, arguments: calls.arguments, status: calls.status })
    .from(calls)
    .where(and(eq(calls.sessionId, sessionId), isNull(calls.raisedBy)))
    .orderBy(asc(calls.position));
  const callLines = new Map<string | null, string[]>(said.map(({ id }) => [id, []]));
  for (const call of made)
    callLines.get(call.messageId)?.push(`Call${call.status === "ok" ? "" : ` (${call.status})`}: ${callLine(call)}`);
  return said
    .flatMap(({ id, role, content }) => [content && `${SPEAKERS[role]}: ${content}`, callLines.get(id)?.join("\n")])
    .filter(Boolean)
    .join("\n\n");
}

async function readSession(which: SQL | undefined, offset: number, workspaceId: string | null): Promise<ToolResult> {
  const [session] = await db().select().from(sessions).where(which);
  if (!session) throw new PlainError("This person has no such earlier session.");
  const whole = await transcriptOf(session.id);
  const wasHere = session.workspaceId !== null && session.workspaceId === workspaceId;
  const end = offset + PAGE_CHARS;
  const parts = [
    headingOf(session),
    !wasHere && "It worked in another folder, so its files are not in your workspace.",
    whole.slice(offset, end).toWellFormed(),
    end < whole.length && `[Go on with offset=${end}.]`,
  ];
  return { output: parts.filter(Boolean).join("\n\n"), shownOutput: "Read an earlier session." };
}
