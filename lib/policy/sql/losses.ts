import type { Danger } from "@/lib/policy/shell/dangers";

/** What a DROP or TRUNCATE takes away. */
export interface Loss {
  danger: Danger;
  /** The tables whose rows go, each as the parts of its name. */
  tables: string[][];
  /** The schemas whose tables go. */
  schemas: string[];
  /** TRUNCATE … CASCADE also empties the tables that refer to these. */
  emptiesReferring: boolean;
  /** ONLY spares the tables that inherit. */
  sparesChildren: boolean;
}

interface Name {
  String?: { sval: string };
  List?: { items: Name[] };
}

/** The fields of the parser's nodes that matter here. */
interface Fields {
  behavior?: string;
  removeType?: string;
  objects?: Name[];
  relations?: { RangeVar: { schemaname?: string; relname: string; inh?: boolean } }[];
  cmds?: { AlterTableCmd?: { subtype?: string } }[];
}

const partsOf = ({ String: one, List: list }: Name): string[] =>
  one ? [one.sval] : (list?.items.flatMap(partsOf) ?? []);

const DROPS: Record<string, string> = {
  OBJECT_TABLE: "Deletes a table with all its rows",
  OBJECT_SCHEMA: "Deletes a schema",
  OBJECT_MATVIEW: "Deletes a materialized view",
  DropdbStmt: "Deletes a whole database",
  DropOwnedStmt: "Deletes all that a role owns, tables included",
};

export function lossOf(kind: string, fields: Fields): Loss | null {
  const { behavior, removeType = "", objects = [], relations = [], cmds = [] } = fields;
  const cascades = behavior === "DROP_CASCADE";
  const loss = (key: string, description: string, known: Partial<Loss> = {}): Loss => ({
    danger: { key, description, inWorkspace: false, yieldsToWildcards: true },
    ...{ tables: [], schemas: [], emptiesReferring: false, sparesChildren: false, ...known },
  });
  if (kind === "TruncateStmt") {
    return loss("sql_truncate", `Empties a table${cascades ? ", and every table that refers to it" : ""}`, {
      tables: relations.map(({ RangeVar: { schemaname, relname } }) =>
        schemaname ? [schemaname, relname] : [relname],
      ),
      emptiesReferring: cascades,
      sparesChildren: relations.every(({ RangeVar }) => !RangeVar.inh),
    });
  }
  if (kind === "AlterTableStmt" && cmds.some(({ AlterTableCmd }) => AlterTableCmd?.subtype === "AT_DropColumn"))
    return loss("sql_drop", "Deletes a column with all its values");
  if (!kind.startsWith("Drop")) return null;
  const what = DROPS[removeType] ?? DROPS[kind] ?? "Drops part of a database";
  return loss("sql_drop", `${what}${cascades ? ", and all that depends on it" : ""}`, {
    tables: removeType === "OBJECT_TABLE" ? objects.map(partsOf) : [],
    schemas: removeType === "OBJECT_SCHEMA" && cascades ? objects.flatMap(partsOf) : [],
  });
}
