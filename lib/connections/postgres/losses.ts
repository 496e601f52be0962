import type { Loss } from "@/lib/policy/sql/losses";
import { effectsOf, type TableCount, totalOf } from "./changes";
import { begin, type Link, send } from "./transaction";
import { TRIAL } from "./write";

const quoted = (parts: string[]): string => parts.map((part) => `"${part.replaceAll('"', '""')}"`).join(".");

/**
 * Says which rows a DROP or TRUNCATE would take. It only reads, since even a trial of such a statement would lock
 * everyone out of the table. Null where the statement names no table that exists.
 */
export async function describeLoss(link: Link, loss: Loss): Promise<string | null> {
  const { sql, signal } = link;
  await begin(link, "read only", TRIAL);
  // A count of the rows that this role may see would understate the loss. With this, such a count fails.
  await send(link, "set local row_security = off");
  const found = await sql<{ name: string }[]>`
    with recursive lost (id) as (
      select to_regclass(name)::oid from json_array_elements_text(${JSON.stringify(loss.tables.map(quoted))}::text::json) as name
      union
      select c.oid from pg_catalog.pg_class c join pg_catalog.pg_namespace n on n.oid = c.relnamespace
      where n.nspname in (select json_array_elements_text(${JSON.stringify(loss.schemas)}::text::json))
      union
      select child from lost join (
        select inhparent, inhrelid from pg_catalog.pg_inherits where not ${loss.sparesChildren}
        union all
        select confrelid, conrelid from pg_catalog.pg_constraint where contype = 'f' and ${loss.emptiesReferring}
      ) as links (parent, child) on parent = id
    )
    select id::regclass::text as name from lost join pg_catalog.pg_class on oid = id where relkind = 'r' order by 1`.signal(
    signal,
  );
  const tables: TableCount[] = [];
  for (const { name } of found) {
    const [counted] = await send(link, `select count(*) from only ${name}`);
    tables.push({ table: name, change: "deletes", rows: Number(counted?.count) });
  }
  await send(link, "rollback");
  return tables.length > 0 ? effectsOf({ rows: totalOf(tables), tables }).summary : null;
}
