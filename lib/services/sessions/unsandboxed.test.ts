import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { eq } from "drizzle-orm";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { db } from "@/db/client";
import { devices } from "@/db/schema/devices";
import { deliveries } from "@/db/schema/webhooks";
import { useConnections } from "@/lib/connections/testing/use-connections";
import { ALLOW_STAND_IN, startPushService } from "@/lib/devices/testing/push-service";
import { sandboxStatus } from "@/lib/sandbox/status";
import { shell, useApp } from "@/lib/services/testing/app";
import { scratchFolder } from "@/lib/tools/testing/scratch-folder";

// As in a locked-down container: bubblewrap is there, and the kernel refuses it.
const programs = mkdtempSync(join(tmpdir(), "holdpoint-programs-"));
const refusal = "bwrap: No permissions to create new namespace";
writeFileSync(join(programs, "bwrap"), `#!/bin/sh\necho '${refusal}' >&2; exit 1\n`, { mode: 0o755 });
afterAll(() => rmSync(programs, { recursive: true }));

const app = useApp({ PATH: `${programs}:${process.env.PATH}` });
const { connect } = useConnections(app);

test("a bubblewrap that cannot work is reported with its own words and a remedy", async () => {
  expect(await sandboxStatus()).toMatchObject({
    working: false,
    problem: expect.stringContaining(refusal),
    remedy: expect.stringContaining("user namespaces"),
  });
  expect((await app.member.get("/v1/health")).deps.sandbox.status).toBe("off");
});

test("a member's command, even `ls`, runs only once an admin agrees, and auto mode is refused", async () => {
  expect((await app.member.call("POST", "/v1/sessions", { mode: "auto" })).status).toBe(403);
  app.model.script(shell("ls; echo ran"), "Done.");
  const run = await app.member.ask("List");
  const approval = await run.approvalPath();
  expect((await app.member.call("POST", approval, { decision: "once" })).status).toBe(403);
  await app.admin.post(approval, { decision: "once" });
  expect((await run.next("tool.completed")).output).toBe("ran\n[Exit code 0]");
});

test("only admins' devices are told of such a command", async () => {
  await app.admin.post("/v1/rules", ALLOW_STAND_IN);
  const phones = [await startPushService(), await startPushService()];
  for (const [at, { id }] of [app.admin, await app.person("approver")].entries()) {
    onTestFinished(phones[at].close);
    await db()
      .insert(devices)
      .values({ ...phones[at].subscription, name: "Phone", userId: id });
  }
  app.model.script(shell("ls"));
  await (await app.member.ask("List")).next("approval.required");
  await expect.poll(() => db().$count(deliveries, eq(deliveries.status, "pending"))).toBe(0);
  await db().delete(devices);
  expect(phones.map(({ received }) => received.length)).toEqual([1, 0]);
});

test("a read-only workspace takes no command at all", async () => {
  const { id } = await app.admin.post("/v1/workspaces", { name: "Reference", path: scratchFolder(), read_only: true });
  app.model.script(shell("touch file"), "Done.");
  const run = await app.admin.ask("Write", { session: { workspace_id: id } });
  await run.decide("once");
  expect(await run.next("tool.completed")).toMatchObject({
    status: "error",
    output: expect.stringContaining("read-only"),
  });
});

test("the admin and the model are told that commands cannot use an http connection", async () => {
  const { id } = await connect((_, response) => response.end(), { tls: null });
  expect((await app.admin.post(`/v1/connections/${id}/test`)).warnings).toEqual([expect.stringContaining("sandbox")]);
  app.model.script("Done.");
  await (await app.member.ask("Hello")).end();
  expect(JSON.stringify(app.model.requests.at(-1))).toContain("commands cannot use these");
});
