import { resolve } from "node:path";
import { retryWhileDatabaseDown } from "@/db/client";
import { config } from "@/lib/base/config";
import { routeFetch } from "@/lib/base/network/route-fetch";
import { PlainError } from "@/lib/base/plain-error";
import { claimControlGroup } from "@/lib/sandbox/control-group";
import { sandboxStatus } from "@/lib/sandbox/status";
import { openDatabase } from "./database";
import { onExit } from "./lifetime";
import { checkPortIsFree } from "./port";
import { keepReserve, releaseReserveIfNeeded } from "./reserve";
import { checkSecretFile } from "./secret-file";
import { terminal } from "./terminal";
import type { WebChild } from "./web-parent";

// The worker and the web app are imported late: each is most of a role's start-up time, and the other has no use for it.

export async function startAll(web: WebChild, directory: string | undefined): Promise<void> {
  const embedded = !config().DATABASE_URL;
  try {
    await checkSandbox();
    terminal.log(embedded ? "Starting the database..." : "Connecting to the database...");
    await releaseReserveIfNeeded();
    await openDatabase({ alone: true });
    if (embedded) onExit(keepReserve());
    await warnOfLostSecret();
    if (directory !== undefined) await (await import("@/lib/workspaces/workspaces")).offerDirectory(resolve(directory));
    await runWorker();
  } finally {
    onExit(() => web.stop());
  }
  await web.listen();
  await printReady();
}

export async function startWebAlone(): Promise<void> {
  requireDatabaseUrl("web");
  await checkPortIsFree();
  await checkSandbox();
  await openDatabase({ guest: true });
  await warnOfLostSecret();
  const { prepareWebServer } = await import("./web-server");
  const listen = await prepareWebServer("production");
  await listen();
  await printReady();
}

export async function startWorkerAlone(): Promise<void> {
  requireDatabaseUrl("worker");
  claimControlGroup();
  await checkSandbox();
  await openDatabase({ guest: true });
  await warnOfLostSecret();
  await runWorker();
  terminal.log("The worker is ready.");
}

export async function printReady(): Promise<void> {
  const { setupCode } = await import("@/lib/accounts/setup");
  const [address, code] = [config().HOLDPOINT_URL, await retryWhileDatabaseDown(setupCode)];
  terminal.log(`Holdpoint is ready at ${address}`);
  if (code) terminal.log(`\n  Create the first admin:  ${address}/setup?code=${code}\n`);
}

async function runWorker(): Promise<void> {
  const { startWorker } = await import("@/lib/worker/worker");
  routeFetch();
  const worker = await startWorker();
  onExit(() => worker.stop());
}

async function warnOfLostSecret(): Promise<void> {
  const loss = await retryWhileDatabaseDown(checkSecretFile);
  if (loss) terminal.warn(loss);
}

function requireDatabaseUrl(role: string): void {
  if (config().DATABASE_URL) return;
  throw new PlainError(`"holdpoint ${role}" needs DATABASE_URL: only "holdpoint start" has a database of its own.`);
}

async function checkSandbox(): Promise<void> {
  const wanted = config().HOLDPOINT_SANDBOX;
  const { working, problem, remedy } = await sandboxStatus();
  if (working || wanted === "off") return;
  const reason = [problem, remedy].filter(Boolean).join(" ");
  if (wanted === "required") throw new PlainError(`HOLDPOINT_SANDBOX is required, but there is no sandbox. ${reason}`);
  terminal.warn(`Commands will run without a sandbox. ${reason}`);
}
