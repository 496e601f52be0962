import { sql } from "drizzle-orm";
import { db } from "@/db/client";
import { VERSION } from "@/lib/base/version";
import { AppError } from "@/lib/protocol/errors";
import type { Health } from "@/lib/protocol/health";
import { sandboxStatus } from "@/lib/sandbox/status";

/** A frozen database never refuses, and a load balancer must still get its answer. */
const PATIENCE_MS = 3000;

export async function checkHealth(): Promise<Health> {
  const [answers, sandbox] = await Promise.all([databaseAnswers(), sandboxStatus()]);
  if (!answers) throw new AppError("unavailable", "The database is not answering.");
  return {
    status: "ok",
    version: VERSION,
    deps: { db: { status: "ok" }, sandbox: { status: sandbox.working ? "ok" : "off" } },
  };
}

function databaseAnswers(): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, PATIENCE_MS, false);
    db()
      .execute(sql`select 1`)
      .then(
        () => resolve(true),
        () => resolve(false),
      )
      .finally(() => clearTimeout(timer));
  });
}
