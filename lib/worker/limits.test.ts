import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "drizzle-orm";
import { expect, onTestFinished, test } from "vitest";
import { db, pool, retryWhileDatabaseDown } from "@/db/client";
import { isDatabaseDown, wasLeftIdle } from "@/db/failures";
import { transaction } from "@/db/transaction";
import { hold } from "@/lib/model/testing/scripted-server";
import { renewLeases } from "@/lib/runs/workers";
import { shell, useApp } from "@/lib/services/testing/app";

const app = useApp({ HOLDPOINT_LOG: "silent" });

test("a transaction that is always left idle is no outage, and is made only three times", async () => {
  let tries = 0;
  const slow = () =>
    transaction(async (tx) => {
      tries++;
      await tx.execute(sql`set local idle_in_transaction_session_timeout = 10`);
      const [{ pid }] = await tx.execute(sql`select pg_backend_pid() as pid`);
      while ((await pool()`select from pg_stat_activity where pid = ${pid}`).length > 0) await sleep(10);
      await tx.execute(sql`select`);
    });
  const error = await retryWhileDatabaseDown(slow).catch((thrown) => thrown);
  expect([wasLeftIdle(error), isDatabaseDown(error), tries]).toEqual([true, false, 3]);
});

test("the heartbeat gets through while every pooled connection is taken", async () => {
  let [taken, release] = [0, () => {}];
  const released = new Promise<void>((resolve) => (release = resolve));
  const holders = Array.from({ length: 10 }, () => transaction(async () => ++taken && released));
  await expect.poll(() => taken).toBe(10);
  await renewLeases(crypto.randomUUID());
  release();
  // Had the heartbeat waited for one of them, Postgres would have ended it for idling.
  await expect(Promise.all(holders)).resolves.toHaveLength(10);
});

test("a run whose ending throws fails, and frees its session", async () => {
  await pool().unsafe(`
    create function refuse() returns trigger language plpgsql as $$ begin raise 'no'; end $$;
    create trigger refuse before insert on holdpoint.events for each row when (new.type = 'run.completed')
      execute function refuse()`);
  onTestFinished(() => db().execute(sql`drop function if exists refuse cascade`));
  app.model.script("Done.", "Again.");
  const run = await app.member.ask("Go");
  expect(await run.end()).toMatchObject({ type: "run.failed", data: { code: "internal_error" } });
  await db().execute(sql`drop function refuse cascade`);
  expect((await (await app.member.ask("More", { session: run.sessionId })).end()).data.output).toBe("Again.");
});

test("a run that cannot even be failed properly is given up, with its approval", async () => {
  app.model.script(shell("touch a", "touch b"));
  const run = await app.member.ask("Go");
  await run.next("approval.required", 1);
  await pool().unsafe(`
    create function refuse() returns trigger language plpgsql as $$ begin raise 'no'; end $$;
    create trigger refuse before insert on holdpoint.audit_entries for each row when (new.action = 'approval.cancelled')
      execute function refuse();
    create trigger refuse before insert on holdpoint.events for each row when (new.type = 'tool.started')
      execute function refuse()`);
  onTestFinished(() => db().execute(sql`drop function refuse cascade`));
  await run.decide("once");
  expect((await run.end()).data.error).toContain("could not finish this run");
  expect(run.all("approval.cancelled")).toHaveLength(1);
  expect(run.all("tool.completed")).toMatchObject([{ status: "cancelled" }, { status: "cancelled" }]);
});

test("a looping reply is cut at its limit, says so, and the session goes on", async () => {
  app.model.script({ text: Array(50).fill("again and ".repeat(3000)), midway: hold() });
  const run = await app.member.ask("Go");
  expect((await run.end()).data.output).toHaveLength(1_000_000);
  expect(run.all("notice")).toMatchObject([{ text: expect.stringContaining("limit of 1,000,000 characters") }]);
  await app.model.requests[0].abandoned;
  app.model.respond(() => "Short.");
  expect((await (await app.member.ask("Be brief", { session: run.sessionId })).end()).data.output).toBe("Short.");
});
