import { type SQL, sql } from "drizzle-orm";
import { collectDefaultMetrics, Gauge, Registry } from "prom-client";
import { db } from "@/db/client";
import { singleton } from "@/lib/base/singleton";
import type { Actor } from "@/lib/protocol/common";
import { requireAdmin } from "@/lib/services/roles";
import { diskSpace } from "@/lib/storage/disk";

interface Metric {
  help: string;
  /** The label's name, and the values that are reported as 0 when the query has no row for them. */
  by?: [string, string[]];
  /** Gives `value`, and `label` where there is one. */
  query: SQL;
}

/** Read from the tables at each scrape, so every web process gives the same figures for the whole installation. */
const METRICS: Record<string, Metric> = {
  holdpoint_workers: {
    help: "Workers whose lease is current.",
    query: sql`select count(*) as value from holdpoint.workers where expires_at > now()`,
  },
  holdpoint_runs: {
    help: "Stored runs, by status.",
    by: ["status", ["running", "waiting", "completed", "failed", "stopped"]],
    query: sql`select status as label, count(*) as value from holdpoint.runs where not copied group by 1`,
  },
  holdpoint_runs_unclaimed: {
    help: "Runs that could go on, but that no worker has taken.",
    query: sql`select count(*) as value from holdpoint.runs where status = 'running' and lease_owner is null`,
  },
  holdpoint_waiting: {
    help: "Approvals and questions that wait for a person.",
    by: ["kind", ["approval", "question"]],
    query: sql`select kind as label, count(*) as value from holdpoint.gates where status = 'open' group by 1`,
  },
  holdpoint_longest_wait_seconds: {
    help: "The age of the oldest approval or question that still waits.",
    query: sql`select extract(epoch from now() - min(created_at)) as value from holdpoint.gates where status = 'open'`,
  },
  holdpoint_calls: {
    help: "Stored tool calls, by status.",
    by: ["status", ["pending", "running", "ok", "error", "denied", "cancelled", "interrupted"]],
    query: sql`select status as label, count(*) as value from holdpoint.calls where not copied group by 1`,
  },
  holdpoint_model_tokens: {
    help: "Tokens used.",
    by: ["direction", ["input", "output"]],
    query: sql`
      select unnest(array['input', 'output']) as label, unnest(array[sum(input_tokens), sum(output_tokens)]) as value
      from holdpoint.token_usage`,
  },
  holdpoint_webhook_deliveries_pending: {
    help: "Webhook deliveries still to be sent or retried.",
    query: sql`select count(*) as value from holdpoint.deliveries where status = 'pending' and webhook_id is not null`,
  },
  holdpoint_database_bytes: {
    help: "The size of the database.",
    query: sql`select pg_database_size(current_database()) as value`,
  },
};

const registry = singleton("metrics", () => {
  const made = new Registry();
  collectDefaultMetrics({ register: made });
  for (const [name, metric] of Object.entries(METRICS)) made.registerMetric(gaugeOf(name, metric));
  made.registerMetric(
    new Gauge({
      name: "holdpoint_disk_free_bytes",
      help: "The free space on the disk of HOLDPOINT_HOME.",
      registers: [],
      async collect() {
        this.set((await diskSpace()).free);
      },
    }),
  );
  return made;
});

function gaugeOf(name: string, { help, by, query }: Metric): Gauge {
  return new Gauge({
    name,
    help,
    labelNames: by ? [by[0]] : [],
    registers: [],
    async collect() {
      const rows = await db().execute<{ label?: string; value: string | null }>(query);
      if (!by) return this.set(Number(rows[0]?.value ?? 0));
      for (const label of by[1]) this.labels(label).set(Number(rows.find((row) => row.label === label)?.value ?? 0));
    },
  });
}

export function readMetrics(actor: Actor): Promise<string> {
  requireAdmin(actor);
  return registry().metrics();
}
