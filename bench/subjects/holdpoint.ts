import { EventEmitter } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { httpClient } from "@/bench/support/http";
import { postgresTree, treeOf } from "@/bench/support/processes";
import { makeRepository } from "@/bench/support/repository";
import { Installation } from "@/e2e/testing/installation";
import { endsRun } from "@/lib/protocol/events";

/**
 * Every subject has this shape. A chat emits `text`, `approval` and `idle`; a subject has been started once, so that
 * its database exists, and is stopped.
 */
export async function holdpoint(model, { name = "Holdpoint", variables = {}, undo = false } = {}) {
  const installation = await Installation.create({
    ...model.server.variables,
    HOLDPOINT_CONTEXT_TOKENS: "1000000",
    ...variables,
  });
  const http = httpClient(installation.url, { authorization: `Bearer ${installation.variables.HOLDPOINT_API_KEY}` });
  const folder = makeRepository();
  await installation.start();
  const workspace = await http.call("POST", "/v1/workspaces", { name: "Bench", path: folder });
  await http.call("PATCH", "/v1/settings", { max_active_runs_per_user: 10_000, undo_points: undo });
  await installation.stop();

  const databasePids = () => postgresTree(join(installation.home, "postgres"));
  return {
    name,
    installation,
    http,
    folder,
    databasePids,
    pids() {
      const database = databasePids();
      return treeOf(installation.server.pid).filter((pid) => !database.includes(pid));
    },
    start: () => installation.start(),
    async stop() {
      http.close();
      await installation.stop();
    },
    async remove() {
      await installation.remove();
      rmSync(folder, { recursive: true });
    },

    async openChat(options = { workspace_id: workspace.id }) {
      const { id } = await http.call("POST", "/v1/sessions", { title: "Bench", ...options });
      const chat = new EventEmitter();
      let runId;
      const close = await http.listen(`/v1/sessions/${id}/events`, (type, data) => {
        runId = data.run_id ?? runId;
        if (type === "message.delta") chat.emit("text", data.text);
        else if (type === "approval.required") chat.emit("approval", data.approval_id);
        else if (type === "run.failed") chat.emit("error", new Error(data.error));
        else chat.emit(endsRun(type) ? "idle" : type, data);
      });
      return Object.assign(chat, {
        id,
        close,
        prompt: (input) => http.call("POST", `/v1/sessions/${id}/runs`, { input }),
        approve: (approval) => http.call("POST", `/v1/runs/${runId}/approvals/${approval}`, { decision: "once" }),
        stop: () => http.call("POST", `/v1/runs/${runId}/stop`),
      });
    },
  };
}

export async function withHoldpoint(model, measure) {
  const subject = await holdpoint(model);
  try {
    await subject.start();
    await measure(subject);
  } finally {
    await subject.remove();
  }
}
