import { monitorEventLoopDelay } from "node:perf_hooks";
import { db, onlyRow } from "@/db/client";
import { calls, runs, sessions } from "@/db/schema/sessions";
import { createPerson } from "@/lib/accounts/testing/people";
import { setThreadScript } from "@/lib/files/thread/pool";
import { judge } from "@/lib/policy/judge";
import { contextWith, rule, shell } from "@/lib/policy/testing/judging";
import type { PolicyCall } from "@/lib/policy/types";
import { type Actor, LIMITS } from "@/lib/protocol/common";
import { backtestBody, checkBody } from "@/lib/protocol/policy";
import { backtest } from "@/lib/services/rules/backtest";
import { importRules } from "@/lib/services/rules/rule-files";
import { checkCall } from "@/lib/services/rules/tester";
import { withDatabase } from "./support/database";
import { percentile } from "./support/figures";

setThreadScript(new URL("../lib/files/testing/thread.js", import.meta.url));

const RULES = 1000;
const VERDICTS = 5000;
const CALLS = [10_000, 100_000];
const PER_SESSION = 500;

type Shape<T> = (n: number) => T;

/** Half of the rules are on the two programs that the calls use most, where an index by program helps least. */
const RULE_SHAPES: Shape<string>[] = [
  (n) => `deny shell git task${n} --force`,
  (n) => `allow shell git task${n} *`,
  (n) => `allow shell npm run script${n} *`,
  (n) => `ask shell npm run deploy${n}`,
  (n) => `allow shell tool${n} *`,
  (n) => `deny read secrets${n}/`,
  (n) => `deny write *.lock${n}`,
  (n) => `allow network *.host${n}.example`,
];

/** No two calls are alike, so nothing is answered from a cache. */
const CALL_SHAPES: Shape<PolicyCall>[] = [
  (n) => shell(`git commit -m "Change ${n}"`),
  (n) => shell(`cd web && npm run script2 -- test/${n}.ts 2>&1 | tail -20`),
  (n) => shell(`grep -rn item${n} src lib | head`),
  (n) => shell(`bash -c 'git push origin topic-${n}'`),
  (n) => shell(`python3 report.py --day ${n} > out/${n}.csv`),
  (n) => ({ tool: "read", arguments: { file_path: `src/module${n}.ts` } }),
  (n) => ({ tool: "write", arguments: { file_path: `src/module${n}.ts`, content: "export {};\n".repeat(40) } }),
  (n) => ({ tool: "webfetch", arguments: { url: `https://docs.example/${n}` } }),
];

function nth<T>(shapes: Shape<T>[], n: number): T {
  const shape = shapes[n % shapes.length];
  if (!shape) throw new Error("There are no shapes.");
  return shape(n);
}

const written = (count: number): string[] => Array.from({ length: count }, (_, n) => nth(RULE_SHAPES, n));

function millisecondsOf(work: () => unknown): number {
  const start = performance.now();
  work();
  return performance.now() - start;
}

function timeVerdicts(count: number): void {
  const rules = written(count).map((text) => rule(text));
  // Each verdict gets a new array, as it does from the database, and so pays for indexing the rules.
  const times = Array.from({ length: VERDICTS }, (_, n) => {
    const context = contextWith(rules);
    return millisecondsOf(() => judge(nth(CALL_SHAPES, n), context));
  });
  const at = (share: number) => percentile(times, share).toFixed(2);
  console.log(`A verdict against ${count} rules: median ${at(0.5)} ms, p95 ${at(0.95)} ms, p99 ${at(0.99)} ms`);
}

function timeLongCommands(): void {
  const rules = written(RULES).map((text) => rule(text));
  const filled = (piece: string) => piece.repeat((LIMITS.commandBytes - 100) / piece.length);
  for (const [name, command] of [
    ["heredoc", `cat > a.js <<'EOF'\n${filled("const a = f(b);\n")}EOF`],
    ["of unclosed substitutions", filled("$(")],
  ] as const) {
    const time = millisecondsOf(() => judge(shell(command), contextWith(rules)));
    console.log(`A 256 KiB command ${name}: ${time.toFixed(0)} ms`);
  }
}

/** Each `$a` could be any command, so every rule must be tried against it. */
async function timeCheck(): Promise<void> {
  const admin = await createPerson("admin");
  const rules = Array.from({ length: 5000 }, (_, n) => ({ action: "deny", tool: "shell", pattern: `task${n}` }));
  const body = checkBody.parse({ tool: "shell", arguments: { command: "$a;".repeat(341) }, rules });
  const delay = monitorEventLoopDelay();
  delay.enable();
  const start = performance.now();
  if ((await checkCall(admin, body)).verdict !== "ask") throw new Error("The check is wrong.");
  const [time, stall] = [performance.now() - start, delay.max / 1e6].map((ms) => ms.toFixed(0));
  delay.disable();
  console.log(`A 1 KB line checked against ${rules.length} rules: ${time} ms, stalling others for at most ${stall} ms`);
}

async function timeBacktests(): Promise<void> {
  const admin = await createPerson("admin");
  await importRules(admin, { text: written(RULES).join("\n"), scope: "team", preview: false, mode: "add" });
  let stored = 0;
  for (const count of CALLS) {
    await storeCalls(admin, stored, count);
    stored = count;
    await timeBacktest(admin, count);
  }
}

async function storeCalls(admin: Actor, from: number, to: number): Promise<void> {
  for (let start = from; start < to; start += PER_SESSION) {
    const userId = admin.id;
    const { id: sessionId } = onlyRow(await db().insert(sessions).values({ userId, mode: "default" }).returning());
    const run: typeof runs.$inferInsert = {
      sessionId,
      userId,
      purpose: "turn",
      status: "completed",
      model: "m",
      interactive: true,
      firstEventId: 1,
    };
    const { id: runId } = onlyRow(await db().insert(runs).values(run).returning());
    const batch = Array.from({ length: PER_SESSION }, (_, n) => nth(CALL_SHAPES, start + n));
    await db()
      .insert(calls)
      .values(batch.map((call) => ({ sessionId, runId, userId, name: call.tool, arguments: call.arguments })));
  }
  await db().execute("analyze");
}

async function timeBacktest(admin: Actor, count: number): Promise<void> {
  const [start, cpu] = [performance.now(), process.cpuUsage()];
  const body = backtestBody.parse({ rules: [{ action: "deny", tool: "shell", pattern: "git push" }] });
  const { examined, changed_count } = await backtest(admin, body);
  if (examined !== count || changed_count !== count / CALL_SHAPES.length) throw new Error("The backtest is wrong.");
  const { user, system } = process.cpuUsage(cpu);
  const seconds = ((performance.now() - start) / 1000).toFixed(1);
  console.log(
    `A backtest of ${count} calls against ${RULES} rules: ${seconds} s (${((user + system) / 1e6).toFixed(1)} s of CPU)`,
  );
}

timeVerdicts(RULES);
timeVerdicts(10 * RULES);
timeLongCommands();
await withDatabase(async () => {
  await timeCheck();
  await timeBacktests();
});
