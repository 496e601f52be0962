import { access, constants } from "node:fs/promises";
import { sql } from "drizzle-orm";
import { db, onlyRow } from "@/db/client";
import { withConnection } from "@/db/connect";
import { appliedMigrations, checkMigrationsAreKnown } from "@/db/migrate";
import { config, homePath } from "@/lib/base/config";
import { configuredProxy } from "@/lib/base/network/proxy";
import { addedRoots } from "@/lib/base/network/roots";
import { routeFetch } from "@/lib/base/network/route-fetch";
import { messageOf, PlainError } from "@/lib/base/plain-error";
import { findServed, listServedModels } from "@/lib/model/probe";
import { formatBytes } from "@/lib/protocol/files";
import { modelFromVariables, type OfferedModel, offeredModels, variablesProblem } from "@/lib/providers/models";
import { missingDataPackages } from "@/lib/sandbox/data-packages";
import { stagingStatus } from "@/lib/sandbox/staging-status";
import { sandboxStatus } from "@/lib/sandbox/status";
import { readSettings } from "@/lib/settings/settings";
import { diskSpace } from "@/lib/storage/disk";
import { measureStorage } from "@/lib/storage/usage";
import { sandboxInventory } from "@/lib/workspaces/inventory";
import { databaseUrl, hasTables, reachDatabase, usesEmbeddedDatabase } from "./database";
import { checkSecretFile } from "./secret-file";
import { terminal } from "./terminal";

interface Finding {
  level: "ok" | "warn" | "FAIL";
  text: string;
}

const ok = (text: string): Finding => ({ level: "ok", text });
const warn = (text: string): Finding => ({ level: "warn", text });
const failure = (error: unknown): Finding => ({ level: "FAIL", text: messageOf(error) });

const MOST_NAMED = 5;

/** A warning is something Holdpoint runs without; a failure makes the exit code 1. It migrates nothing. */
export async function doctor(): Promise<void> {
  routeFetch();
  const checks: Record<string, () => Promise<Finding[]>> = {
    Node: async () => [ok(process.versions.node)],
    Home: checkHome,
    Database: checkDatabase,
    Secret: checkSecret,
    Disk: checkDisk,
    Sandbox: checkSandbox,
    Staging: checkStaging,
    Python: checkPython,
    Network: checkNetwork,
    Model: checkModels,
  };
  let failures = 0;
  for (const [subject, check] of Object.entries(checks)) {
    for (const { level, text } of await check().catch((error: unknown) => [failure(error)])) {
      terminal.log(`${level.padEnd(5)} ${subject.padEnd(9)} ${text}`);
      if (level === "FAIL") failures++;
    }
  }
  if (failures > 0) throw new PlainError(`\n${failures} ${failures === 1 ? "check" : "checks"} failed.`);
}

async function checkHome(): Promise<Finding[]> {
  await access(homePath(), constants.W_OK).catch(() => {
    throw new PlainError(`${homePath()} cannot be written: run as its owner, or set HOLDPOINT_HOME.`);
  });
  return [ok(homePath())];
}

/** A database that cannot be reached has a line of its own. */
const hasData = (): Promise<boolean> => hasTables().catch(() => false);

async function checkSecret(): Promise<Finding[]> {
  if (!(await hasData())) return [];
  const loss = await checkSecretFile();
  return [loss ? failure(loss) : ok("every stored key can be read")];
}

async function checkDisk(): Promise<Finding[]> {
  const { free, floor, low } = await diskSpace();
  const text = `${formatBytes(free)} free; new work is refused below ${formatBytes(floor)}`;
  if (free >= 2 * floor) return [ok(text)];
  const people = (await hasData()) ? (await measureStorage()).people.slice(0, MOST_NAMED) : [];
  const holders = people.map(({ name, bytes }) => `\n  - ${name} holds ${formatBytes(bytes)}`).join("");
  return [(low ? failure : warn)(`${text}: make room, or set a retention period under Admin, Settings.${holders}`)];
}

async function checkDatabase(): Promise<Finding[]> {
  await reachDatabase();
  const { version } = onlyRow(
    await db().execute<{ version: string }>(sql`select current_setting('server_version') as version`),
  );
  const server = `Postgres ${version}, ${usesEmbeddedDatabase() ? "embedded" : "at DATABASE_URL"}`;
  if (!(await hasTables())) return [ok(`${server}; the first start will make its tables`)];
  checkMigrationsAreKnown(await withConnection(databaseUrl(), appliedMigrations), "This database");
  return [ok(server)];
}

async function checkStaging(): Promise<Finding[]> {
  const status = await stagingStatus();
  if (status.working) return [ok("overlays work, so guarded mode is on offer")];
  return [{ level: "warn", text: `Guarded mode is off. ${status.problem} ${status.remedy}` }];
}

async function checkSandbox(): Promise<Finding[]> {
  const { working, problem, remedy, limits } = await sandboxStatus();
  const listed = limits.map((limit) => ok(`  ${limit}`));
  if (working) return [ok("bubblewrap works"), ...listed];
  return [
    { level: config().HOLDPOINT_SANDBOX === "required" ? "FAIL" : "warn", text: `${problem} ${remedy}` },
    ...listed,
  ];
}

async function checkPython(): Promise<Finding[]> {
  const inventory = await sandboxInventory(
    (await hasData()) ? await readSettings(db()) : { sandbox_read_only_paths: [] },
  );
  // A sandbox that cannot run a command has a line of its own.
  if (!inventory) return [];
  const missing = missingDataPackages(inventory);
  if (!missing) return [ok("has the usual data and Office packages")];
  return [
    warn(
      `${missing.problem} For charts, workbooks and reports, run:\n${missing.command.replace(/^/gm, "  ")}\n${missing.lastStep}`,
    ),
  ];
}

async function checkNetwork(): Promise<Finding[]> {
  const proxies = (["https", "http"] as const).flatMap((scheme) => {
    const proxy = configuredProxy(scheme);
    return proxy ? ok(`${scheme} goes through the proxy at ${proxy.host}`) : [];
  });
  const path = process.env.NODE_EXTRA_CA_CERTS;
  if (!path) return proxies;
  return [
    ...proxies,
    addedRoots().length > 0 ? ok(`trusts ${path}`) : warn(`${path} holds no PEM certificate that can be read`),
  ];
}

async function checkModels(): Promise<Finding[]> {
  // With no database or no tables, the variables can still be checked.
  const models = await offeredModels(db()).catch(() => [modelFromVariables()].filter((model) => model !== null));
  const problem = variablesProblem();
  const findings = await Promise.all(models.map(checkModel));
  if (problem) return [warn(problem), ...findings];
  if (findings.length > 0) return findings;
  return [warn("None is connected: add one under Admin, Models, or set HOLDPOINT_MODEL and OPENAI_API_KEY.")];
}

async function checkModel({ name, provider, baseUrl, api, contextWindow, readKey }: OfferedModel): Promise<Finding> {
  try {
    const served = await listServedModels({ baseUrl, api, apiKey: readKey() });
    const found = findServed(served, name);
    const real = found?.contextWindow ?? contextWindow;
    if (real < contextWindow) {
      const [has, set] = [real, contextWindow].map((tokens) => tokens.toLocaleString("en"));
      return warn(`${provider} gives ${name} a context window of ${has} tokens, not the ${set} that are set for it.`);
    }
    if (found) return ok(`${name} at ${provider}`);
    const some = served.slice(0, 5).map((model) => model.name);
    return warn(
      `${provider} answers, but does not list ${name}: check the name. It lists ${some.join(", ") || "nothing"}.`,
    );
  } catch (error) {
    return failure(`${name}: ${messageOf(error)}`);
  }
}
