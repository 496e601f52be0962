import { beforeEach, expect, test } from "vitest";
import { db } from "@/db/client";
import { rules } from "@/db/schema/rules";
import { shell, useApp } from "@/lib/services/testing/app";

const app = useApp();
beforeEach(async () => {
  await db().delete(rules);
});

const addRule = (action, pattern, more = {}) =>
  app.admin.post("/v1/rules", { action, tool: "shell", pattern, scope: "team", ...more });
const hitsOf = async ({ id }) => (await app.admin.get(`/v1/rules/${id}`)).hits;
const logOf = async (run, query = {}) =>
  (await app.admin.get(`/v1/audit?${new URLSearchParams({ session_id: run.sessionId, ...query })}`)).entries.reverse();

async function waitingAt(command) {
  app.model.script(shell(command), "Done.");
  const run = await app.member.ask("Go");
  return { run, path: `/v1/runs/${run.id}/approvals/${(await run.next("approval.required")).approval_id}` };
}

test("one entry says who approved what, for whom and under which rule, and each of those finds it", async () => {
  await addRule("ask", "touch rev*", { reviewers: 1 });
  const { run, path } = await waitingAt("touch reviewed");
  await app.admin.post(path, { decision: "once" });
  await run.end();
  for (const q of ["Admin", "member", "touch rev*", "shell", "shell touch reviewed ", "Approval decided"]) {
    expect(await logOf(run, { action: "approval", q }), q).toMatchObject([
      {
        actor: { name: "Admin" },
        command: "touch reviewed",
        details: { decision: "once", owner_name: "Member", rule: { scope: "team", pattern: "touch rev*" } },
      },
    ]);
  }
  expect(await logOf(run, { q: "webfetch" })).toEqual([]);
});

test("an edited approval is listed under the command that ran, which is not left asking", async () => {
  await Promise.all([addRule("ask", "touch"), addRule("ask", "mkdir")]);
  const { run, path } = await waitingAt('touch "as asked"');
  await app.member.post(path, { decision: "once", arguments: { command: "mkdir edited" } });
  await run.end();
  expect(await logOf(run)).toMatchObject([
    { verdict: "ask", command: 'touch "as asked"' },
    {
      action: "approval.decided",
      command: "mkdir edited",
      arguments: { command: "mkdir edited" },
      details: {
        rule: { pattern: "mkdir" },
        edited_arguments: { command: "mkdir edited" },
        original: { command: 'touch "as asked"', rule: { pattern: "touch" } },
      },
    },
  ]);
  expect(await logOf(run, { q: '"as asked"' })).toHaveLength(2);
});

test.each(["allow", "deny"])(
  "a rule to %s that settles a waiting call gets one hit, and the log names it",
  async (action) => {
    const { run } = await waitingAt("touch settled");
    const rule = await addRule(action, "touch *");
    await run.end();
    await expect.poll(() => hitsOf(rule)).toBe(1);
    expect(await logOf(run)).toMatchObject([
      { verdict: "ask" },
      { verdict: action, details: { rule_id: rule.id } },
      {
        action: "approval.decided",
        actor: null,
        details: { owner_name: "Member", settled_by: { action, pattern: "touch *" } },
      },
    ]);
  },
);

test("a rule that hands a waiting call to a reviewer gets one hit", async () => {
  const { run } = await waitingAt("touch escalated");
  const rule = await addRule("ask", "touch", { reviewers: 1 });
  const { approval_id } = await run.next("approval.required", 1);
  await app.admin.post(`/v1/runs/${run.id}/approvals/${approval_id}`, { decision: "once" });
  await run.end();
  await expect.poll(() => hitsOf(rule)).toBe(1);
});

test("a call that nobody can be asked about does not look as if it waits", async () => {
  app.model.script(shell("touch unattended"), "Done.");
  const run = await app.member.ask("Go", { interactive: false });
  await run.end();
  expect(await logOf(run)).toMatchObject([
    { verdict: "ask", details: { reason: expect.stringMatching(/^Nobody could be asked/) } },
  ]);
});
