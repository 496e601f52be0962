import { mkdirSync } from "node:fs";
import { expect } from "@playwright/test";
import { sha256 } from "@/lib/base/digest";
import type { ScriptedServer } from "@/lib/model/testing/scripted-server";
import { type Api, apiOf } from "./api";
import { shell } from "./chat";
import type { Installation } from "./installation";
import { addLaterBelongings, expectLaterBelongings, type LaterBelongings } from "./later-belongings";
import { approveReport, askForReport, REPORT, scriptReport, type WaitingReport } from "./main-job";

/** What `putToUse` left in an installation. */
export interface Belongings {
  member: { id: string; email: string; password: string };
  finishedSessionId: string;
  artifactUrl: string;
  uploadId: string;
  ruleId: string;
  waiting: WaitingReport;
  /** It has a secret. */
  workspaceId?: string;
  later?: LaterBelongings;
}

const NOTES = "Tabs\tand \\backslashes\\ survive.\n";
const SECRET = "a secret for the fixture";
/** A fixture holds this path, so it is the same on every machine. */
const DIRECTORY = "/tmp/holdpoint-fixture-directory";

/** Gives a running installation some of everything: people, a rule, an upload, an artifact, an undo point, a secret and a waiting approval. */
export async function putToUse(installation: Installation, model: ScriptedServer): Promise<Belongings> {
  scriptReport(model);
  await installation.createAccount("admin");
  const { api, id, email, password } = await installation.createAccount("member");
  await installation.api.patch("/v1/settings", { team_instructions: NOTES });
  const rule = await installation.api.post("/v1/rules", {
    action: "deny",
    tool: "shell",
    pattern: "git push *",
    scope: "team",
  });
  const form = new FormData();
  form.set("file", new File([NOTES], "notes.txt"));
  const upload = await api.post("/v1/files", form);
  const finished = await askForReport(api);
  mkdirSync(DIRECTORY, { recursive: true });
  const workspace = { name: "With a secret", path: DIRECTORY, read_only: true, secrets: { DEPLOY_KEY: SECRET } };
  return {
    workspaceId: (await installation.api.post("/v1/workspaces", workspace)).id,
    later: installation.program ? undefined : await addLaterBelongings(installation.api, api, model),
    member: { id, email, password },
    finishedSessionId: finished.sessionId,
    artifactUrl: await approveReport(api, finished),
    uploadId: upload.id,
    ruleId: rule.id,
    waiting: await askForReport(api),
  };
}

/** Checks that all of it is in this other installation, and that the waiting run goes on there. */
export async function expectBelongings(
  installation: Installation,
  model: ScriptedServer,
  had: Belongings,
): Promise<void> {
  scriptReport(model);
  const { url, api: admin } = installation;
  const login = await fetch(`${url}/api/auth/sign-in/email`, {
    method: "POST",
    headers: { origin: url, "content-type": "application/json" },
    body: JSON.stringify({ email: had.member.email, password: had.member.password }),
  });
  expect(login.status).toBe(204);

  const { token } = await admin.post("/v1/tokens", { name: "Check", user_id: had.member.id });
  const api = apiOf(url, token);
  const read = async (path: string): Promise<string> => (await api.raw("GET", path)).text();
  expect(await read(had.artifactUrl)).toBe(REPORT);
  expect(await read(`/v1/files?session_id=${had.finishedSessionId}&path=report.csv`)).toBe(REPORT);
  expect(await read(`/v1/files/${had.uploadId}`)).toBe(NOTES);
  expect(await read(`/v1/sessions/${had.finishedSessionId}`)).toContain("The report is attached.");
  expect(await read("/v1/rules")).toContain(had.ruleId);
  expect(await admin.get("/v1/settings")).toMatchObject({ team_instructions: NOTES });
  if (had.later) await expectLaterBelongings(api, model, had.later);
  expect(await api.get("/v1/approvals")).toMatchObject({ approvals: [{ approval_id: had.waiting.approvalId }] });

  await approveReport(api, had.waiting);
  await expectUndoPoint(api, had.finishedSessionId);
  if (had.workspaceId) await expectSecret(api, model, had.workspaceId);
  expect(await admin.get("/v1/audit/verify")).toMatchObject({ ok: true });
}

async function expectUndoPoint(api: Api, sessionId: string): Promise<void> {
  const changes = `/v1/sessions/${sessionId}/changes`;
  const [{ run_id }] = (await api.get(changes)).turns;
  expect(await api.post(`${changes}/${run_id}/restore`, {})).toMatchObject({ restored: ["report.csv"] });
  expect((await api.raw("GET", `/v1/files?session_id=${sessionId}&path=report.csv`)).status).toBe(404);
}

async function expectSecret(api: Api, model: ScriptedServer, workspace_id: string): Promise<void> {
  mkdirSync(DIRECTORY, { recursive: true });
  model.script(shell(`sh -c 'printf %s "$DEPLOY_KEY" | sha256sum > /tmp/sum; cat /tmp/sum'`), "Done.");
  const run = await api.ask("Use the secret.", { session: { workspace_id } });
  await run.decide("once");
  expect((await run.next("tool.completed")).output).toContain(sha256(SECRET));
  await run.end();
}
