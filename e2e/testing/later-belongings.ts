import { expect } from "@playwright/test";
import type { ScriptedServer } from "@/lib/model/testing/scripted-server";
import type { Api } from "./api";
import { shell } from "./chat";

/** What the first release could not store. */
export interface LaterBelongings {
  projectId: string;
  held: { runId: string; approvalId: string };
}

const NOTES = "What we know so far.\n";
const SKILL = { name: "weekly-report", description: "Writes the weekly report.", instructions: "Keep it short." };
const SCHEDULE = { name: "Leap day", input: "Report.", cron: "0 3 29 2 *", timezone: "Europe/Berlin", budget: 2 };
const CONNECTION = { name: "tracker", kind: "http", url: "https://tracker.example.com" };

export async function addLaterBelongings(admin: Api, api: Api, model: ScriptedServer): Promise<LaterBelongings> {
  const { id: projectId } = await api.post("/v1/workspaces", { name: "Reports", project: true });
  const form = new FormData();
  form.set("file", new File([NOTES], "notes.txt"));
  await api.post(`/v1/workspaces/${projectId}/files`, form);
  await api.post("/v1/skills", SKILL);
  await api.post("/v1/memory", { text: "Totals are in euros.", workspace_id: projectId });
  await api.post("/v1/schedules", { ...SCHEDULE, workspace_id: projectId });
  await admin.post("/v1/connections", { ...CONNECTION, headers: { "x-key": "for-the-fixture" } });

  model.script(shell("mv notes.txt old.txt && echo replaced > old.txt"));
  const { runId } = await api.startRun("Tidy up.", { mode: "guarded", workspace_id: projectId });
  return { projectId, held: { runId, approvalId: (await api.event(runId, "approval.required")).approval_id } };
}

export async function expectLaterBelongings(api: Api, model: ScriptedServer, had: LaterBelongings): Promise<void> {
  const { projectId, held } = had;
  const read = (path: string) => api.call("GET", `/v1/workspaces/${projectId}/files/content?path=${path}`);
  expect(await api.get("/v1/skills")).toMatchObject({ skills: [{ name: SKILL.name }] });
  expect(await api.get("/v1/memory")).toMatchObject({ memories: [{ text: "Totals are in euros." }] });
  expect(await api.get("/v1/schedules")).toMatchObject({ schedules: [SCHEDULE] });
  expect(await api.get("/v1/connections")).toMatchObject({ connections: [{ ...CONNECTION, header_names: ["x-key"] }] });

  expect((await read("notes.txt")).body).toBe(NOTES);
  model.script("Tidied.");
  await api.post(`/v1/runs/${held.runId}/approvals/${held.approvalId}`, { decision: "once" });
  await api.event(held.runId, "run.completed");
  expect([(await read("notes.txt")).status, (await read("old.txt")).body]).toEqual([404, "replaced\n"]);
}
