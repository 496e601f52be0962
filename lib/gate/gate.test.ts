import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { eq } from "drizzle-orm";
import { describe, expect, test } from "vitest";
import { db } from "@/db/client";
import { gates } from "@/db/schema/sessions";
import { sessionPath } from "@/lib/base/config";
import { callTool, shell, useApp } from "@/lib/services/testing/app";

const app = useApp();
const fileOf = (run, name) => sessionPath(run.sessionId, "workspace", name);
const statuses = (run) => run.all("tool.completed").map(({ status }) => status);
const expireNow = (run) =>
  db()
    .update(gates)
    .set({ expiresAt: new Date(0) })
    .where(eq(gates.runId, run.id));

describe("an approval", () => {
  test("holds the command until it is given, and leads to a download", async () => {
    app.model.script(shell("printf hello > a.txt"), callTool("attach_file", { file_path: "a.txt" }), "Done.");
    const run = await app.member.ask("Make a file");
    const request = await run.next("approval.required");
    expect(request).toMatchObject({ tool: "shell", command: "printf hello > a.txt", hardline: false, reviewers: 0 });
    expect((await app.member.get(`/v1/runs/${run.id}`)).status).toBe("waiting");
    expect((await app.member.get("/v1/approvals")).approvals).toMatchObject([{ run_id: run.id, input: "Make a file" }]);
    expect(existsSync(fileOf(run, "a.txt"))).toBe(false);

    expect(await run.decide("once")).toEqual({ approval_id: request.approval_id, decision: "once", status: "decided" });
    expect(await run.end()).toMatchObject({ type: "run.completed", data: { output: "Done." } });
    expect(await app.member.get((await run.next("artifact.created")).url)).toBe("hello");
  });

  test("keeps the first of many decisions, and runs the command once", async () => {
    app.model.script(shell("echo x >> count"), "Done.");
    const run = await app.member.ask("Count");
    await run.next("approval.required");
    await Promise.all(Array.from({ length: 8 }, () => run.decide("once")));
    expect((await run.decide("deny")).decision).toBe("once");
    await run.end();
    expect(run.all("approval.decided")).toHaveLength(1);
    expect(readFileSync(fileOf(run, "count"), "utf8")).toBe("x\n");
  });

  test("passes a denial and its comment to the model", async () => {
    app.model.script(shell("touch a"), "Understood.");
    const run = await app.member.ask("Go");
    await run.decide("deny", { comment: "Use b instead" });
    await run.end();
    expect(run.all("tool.started")).toEqual([]);
    expect(statuses(run)).toEqual(["denied"]);
    expect(app.model.requests[1].results[0]).toContain("Use b instead");
  });

  test("is decided by no other word", async () => {
    app.model.script(shell("rm -rf build"));
    const run = await app.member.ask("Go");
    for (const decision of ["yes", "", true, "always_prefix"]) {
      expect((await app.member.call("POST", await run.approvalPath(), { decision })).status).toBe(422);
    }
    expect((await app.member.get("/v1/approvals")).approvals).toHaveLength(1);
  });

  test("expires into a denial, and the run goes on", async () => {
    app.model.script(shell("touch a"), "Then not.");
    const run = await app.member.ask("Go");
    await run.next("approval.required");
    await expireNow(run);
    expect((await app.member.call("POST", await run.approvalPath(), { decision: "once" })).status).toBe(409);
    expect((await run.end()).type).toBe("run.completed");
    expect(run.all("approval.expired")).toHaveLength(1);
    expect(statuses(run)).toEqual(["denied"]);
  });

  test("outlives its worker", async () => {
    app.model.script(shell("touch a"), "Done.");
    const run = await app.member.ask("Go");
    await run.next("approval.required");
    await app.stopWorker();
    await run.decide("once");
    await app.startWorker();
    await run.end();
    expect(statuses(run)).toEqual(["ok"]);
  });

  test("is raised again when the provider reuses a call id", async () => {
    const turn = (command) => ({ calls: [{ id: "call_0", name: "shell", arguments: { command } }] });
    app.model.script(turn("touch a"), turn("touch b"), "Done.");
    const run = await app.member.ask("Go");
    await run.decide("once");
    await run.decide("deny", {}, 1);
    await run.end();
    expect(statuses(run)).toEqual(["ok", "denied"]);
  });

  test("is never waited for by a run with nobody to ask", async () => {
    app.model.script(shell("touch a"), callTool("question", { question: "Which?" }), "Done.");
    const run = await app.member.ask("Go", { interactive: false });
    await run.end();
    expect(statuses(run)).toEqual(["denied", "ok"]);
    expect(run.all("tool.completed")[1].output).toContain("no answer");
    expect([...run.all("approval.required"), ...run.all("clarify.required")]).toEqual([]);
  });

  test("is found only under its own run, and only by its owner", async () => {
    app.model.script(shell("touch a"));
    const run = await app.member.ask("Go");
    const path = await run.approvalPath();
    expect((await app.member.call("POST", path.replace(run.id, randomUUID()), { decision: "once" })).status).toBe(404);
    expect((await app.admin.call("POST", path, { decision: "once" })).status).toBe(404);
    await app.member.patch(`/v1/sessions/${run.sessionId}`, { shared: true });
    expect((await app.admin.call("POST", path, { decision: "once" })).status).toBe(403);
  });
});

describe("the calls of one turn", () => {
  test("are asked about together, and run in the model's order", async () => {
    app.model.script(shell("echo 1 >> log", "echo 2 >> log", "echo 3 >> log"), "Done.");
    const run = await app.member.ask("Go");
    await run.decide("once", {}, 2);
    await run.decide("deny", {}, 1);
    await run.next("tool.completed");
    expect(run.all("tool.started")).toEqual([]);
    await run.decide("once");
    await run.end();
    expect(readFileSync(fileOf(run, "log"), "utf8")).toBe("1\n3\n");
  });

  test("show each edit against the one before it", async () => {
    const edit = { name: "edit", arguments: { file_path: "a", old_string: "one", new_string: "two" } };
    app.model.script({ calls: [{ name: "write", arguments: { file_path: "a", content: "one\n" } }, edit] }, "Done.");
    const run = await app.member.ask("Go");
    expect((await run.next("approval.required", 1)).diff).toContain("-one\n+two");
    await run.decide("once", {}, 1);
    await run.decide("once");
    await run.end();
    expect(run.all("approval.required")).toHaveLength(2);
    expect(readFileSync(fileOf(run, "a"), "utf8")).toBe("two\n");
  });

  test("ask again when the file is no longer the one that the diff showed", async () => {
    app.model.script(callTool("write", { file_path: "a", content: "ours\n" }));
    const run = await app.member.ask("Go");
    await run.next("approval.required");
    writeFileSync(fileOf(run, "a"), "theirs\n");
    await run.decide("once");
    expect((await run.next("approval.required", 1)).diff).toContain("-theirs");
    expect(readFileSync(fileOf(run, "a"), "utf8")).toBe("theirs\n");
  });

  test("get an error each for a bad tool or bad arguments", async () => {
    const calls = [
      { name: "teleport", arguments: {} },
      { name: "network", arguments: { host: "example.com" } },
      { name: "shell", arguments: { command: 7 } },
      { name: "shell", arguments: '{"command": "tou' },
    ];
    app.model.script({ calls }, "Sorry.");
    const run = await app.member.ask("Go");
    expect((await run.end()).type).toBe("run.completed");
    expect(statuses(run)).toEqual(["error", "error", "error", "error"]);
    expect(run.all("tool.completed")[2].output).toContain("command");
  });
});

describe("a question", () => {
  test("takes one answer to the model", async () => {
    app.model.script(callTool("question", { question: "Which?", options: ["a", "b"], multiple: true }), "Done.");
    const run = await app.member.ask("Go");
    const path = `/v1/runs/${run.id}/clarifications/${(await run.next("clarify.required")).clarify_id}`;
    expect((await app.member.post(path, { response: ["a", "b"] })).accepted).toBe(true);
    expect((await app.member.call("POST", path, { response: "c" })).status).toBe(409);
    await run.end();
    expect(app.model.requests[1].results).toEqual(["The person answered: a; b"]);
  });

  test("gives no answer when it expires", async () => {
    app.model.script(callTool("question", { question: "Which?" }), "Done.");
    const run = await app.member.ask("Go");
    const { clarify_id } = await run.next("clarify.required");
    await expireNow(run);
    await run.end();
    expect(run.all("approval.expired")).toMatchObject([{ approval_id: clarify_id }]);
    expect(app.model.requests[1].results[0]).toContain("no answer");
  });
});
