import { expect } from "@playwright/test";
import type { ScriptedServer } from "@/lib/model/testing/scripted-server";
import type { Api } from "./api";

export const REPORT = "name,total\n報告,42\n";
/** It appends, so a second run would show in the file. */
const COMMAND = `printf '${REPORT.replaceAll("\n", "\\n")}' >> report.csv`;

/** Answers by how far the run has come, so that the run can go on in another installation. */
export function scriptReport(model: ScriptedServer): void {
  const steps = [
    { text: "I will write the report.", calls: [{ name: "shell", arguments: { command: COMMAND } }] },
    { calls: [{ name: "attach_file", arguments: { file_path: "report.csv" } }] },
  ];
  model.respond(({ step }) => steps[step] ?? "The report is attached.");
}

export interface WaitingReport {
  sessionId: string;
  runId: string;
  approvalId: string;
}

export async function askForReport(api: Api): Promise<WaitingReport> {
  const { sessionId, runId } = await api.startRun("Write the report.");
  const { approval_id } = await api.event(runId, "approval.required");
  return { sessionId, runId, approvalId: approval_id };
}

/** Gives the artifact's address, having checked its bytes. */
export async function approveReport(api: Api, { runId, approvalId }: WaitingReport): Promise<string> {
  await api.post(`/v1/runs/${runId}/approvals/${approvalId}`, { decision: "once" });
  await api.event(runId, "run.completed");
  const { url } = await api.event(runId, "artifact.created");
  expect(await (await api.raw("GET", url)).text()).toBe(REPORT);
  return url;
}
