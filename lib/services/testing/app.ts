import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { handleApi } from "@/app/v1/dispatch";
import { db } from "@/db/client";
import { runs } from "@/db/schema/sessions";
import { useTestDatabase } from "@/db/testing/database";
import { createPerson } from "@/lib/accounts/testing/people";
import { config, setVariables } from "@/lib/base/config";
import { closeAllStreams } from "@/lib/events/open-streams";
import { stopRun } from "@/lib/gate/stop";
import { startScriptedServer } from "@/lib/model/testing/scripted-server";
import { runIsLive } from "@/lib/runs/runs";
import { startWorker } from "@/lib/worker/worker";
import { apiClient } from "./client";

/** A scripted turn that calls `shell` once for each command. */
export const shell = (...commands) => ({
  calls: commands.map((command) => ({ name: "shell", arguments: { command } })),
});

/** A scripted turn that calls one tool. */
export const callTool = (name, args) => ({ calls: [{ name, arguments: args }] });

/**
 * The whole product but Next, in this process: the API, a worker, a real database and sandbox, and the scripted model
 * over HTTP. Call it at the top of a test file; its fields are set before the first test.
 */
export function useApp(variables = {}) {
  useTestDatabase();
  let worker = null;
  const app = {
    model: null,
    admin: null,
    member: null,
    client: (token) => apiClient(config().HOLDPOINT_URL, token, handleApi),
    async person(role, name?) {
      const actor = await createPerson(role, name);
      return { ...actor, ...app.client(actor.token) };
    },
    async startWorker() {
      worker ??= await startWorker();
    },
    /** Cancels what is running at once, as a shutdown does when its grace has run out. */
    async stopWorker(graceMs = 0) {
      await worker?.stop(graceMs);
      worker = null;
    },
  };

  beforeAll(async () => {
    app.model = await startScriptedServer();
    setVariables({ ...app.model.variables, ...variables });
    app.admin = await app.person("admin", "Admin");
    app.member = await app.person("member", "Member");
    await app.startWorker();
  });
  afterEach(async () => {
    await app.startWorker();
    const live = () => db().select({ id: runs.id }).from(runs).where(runIsLive);
    for (const { id } of await live()) await stopRun(id, app.admin);
    await expect.poll(live).toEqual([]);
    const refusals = [...app.model.refusals];
    app.model.reset();
    expect(refusals, "histories that a strict provider would refuse").toEqual([]);
  });
  afterAll(async () => {
    closeAllStreams();
    await app.stopWorker();
    await app.model.close();
  });
  return app;
}
