import { expect } from "@playwright/test";
import type { ScriptedServer } from "@/lib/model/testing/scripted-server";
import { apiOf } from "./api";
import type { Installation } from "./installation";
import { approveReport, askForReport, REPORT, scriptReport, type WaitingReport } from "./main-job";

/** What `putToUse` left in an installation. */
export interface Belongings {
  member: { id: string; email: string; password: string };
  finishedSessionId: string;
  artifactUrl: string;
  uploadId: string;
  ruleId: string;
  waiting: WaitingReport;
}

const NOTES = "Tabs\tand \\backslashes\\ survive.\n";

/** Gives a running installation some of everything: people, a rule, an upload, an artifact and a waiting approval. */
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
  return {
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
  expect(await api.get("/v1/approvals")).toMatchObject({ approvals: [{ approval_id: had.waiting.approvalId }] });

  await approveReport(api, had.waiting);
  expect(await admin.get("/v1/audit/verify")).toMatchObject({ ok: true });
}
