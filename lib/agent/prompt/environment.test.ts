import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { expect, it } from "vitest";
import { scratchWorkspace } from "@/lib/files/testing/scratch";
import { shell, useApp } from "@/lib/services/testing/app";

const app = useApp();

it("describes the environment, and keeps that for the whole run", async () => {
  const { root } = scratchWorkspace({ "AGENTS.md": "Use tabs." });
  execFileSync("git", ["init", "-qb", "mend-totals"], { cwd: root });
  const secrets = { DEPLOY_KEY: "a-secret-value" };
  const { id } = await app.admin.post("/v1/workspaces", { name: randomUUID(), path: root, secrets });
  await app.admin.post("/v1/rules", { scope: "team", action: "allow", tool: "network", pattern: "docs.example.com" });
  app.model.script(shell("git switch -qc other; echo Use spaces. > AGENTS.md"), "Done.", "Again.");

  const run = await app.member.ask("Go", { session: { workspace_id: id } });
  await run.decide("once");
  await app.stopWorker(10_000);
  await app.startWorker();
  await run.end();
  await (await app.member.ask("And now?", { session: run.sessionId })).end();

  const [first, second, nextRun] = app.model.requests.map(({ system }) => system);
  const facts = [new Date().getFullYear(), '"Member"', "default mode", "branch mend-totals", "docs.example.com"];
  for (const fact of [...facts, "DEPLOY_KEY", `node ${process.versions.node}`, "cannot open your localhost"])
    expect(first).toContain(String(fact));
  expect(first).toMatch(/Programs: [^\n]*\bgit\b[^\n]*Not installed/);
  expect(first).not.toContain(secrets.DEPLOY_KEY);
  expect(second).toBe(first);
  expect(nextRun).toMatch(/branch other.*Use spaces/s);
});

it("a run with nobody to ask is told so", async () => {
  app.model.script("Done.");
  await (await app.member.ask("Go", { interactive: false })).end();
  expect(app.model.requests.at(-1).system).toContain("Nobody is watching this run");
});
