import { and, ilike, or, type SQL, sql } from "drizzle-orm";
import { storable } from "@/db/columns";
import { messages, sessions } from "@/db/schema/sessions";

/** The words of a query. What stands in double quotes, straight or curly, is one term. */
export function searchTerms(query: string): string[] {
  const found = [...query.matchAll(/["“]([^"“”]+)["”]|\S+/g)].map(([word, phrase]) => phrase?.trim() ?? word);
  return [...new Set(found)].filter(Boolean);
}

/** An `ilike` pattern for text that holds the term. */
export function holding(term: string): string {
  return `%${storable(term).replace(/[\\%_]/g, "\\$&")}%`;
}

/** The condition that each term is somewhere in a session: in its title, or in any of its messages. */
export function mentions(query: string): SQL | undefined {
  const conditions = searchTerms(query)
    .map(holding)
    .map((pattern) => {
      // `offset 0` keeps the planner from searching everyone's messages first.
      const inMessages = sql`exists (
        select from ${messages}
        where ${messages.sessionId} = ${sessions.id} and ${messages.content} ilike ${pattern} offset 0)`;
      return or(ilike(sessions.title, pattern), inMessages);
    });
  return and(...conditions);
}
