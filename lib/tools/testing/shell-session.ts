import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type * as z from "zod";
import { db, onlyRow } from "@/db/client";
import { runs, sessions, workers } from "@/db/schema/sessions";
import { transaction } from "@/db/transaction";
import { createPerson } from "@/lib/accounts/testing/people";
import { CancelToken } from "@/lib/base/cancel";
import { writeFiles } from "@/lib/files/testing/scratch";
import { sessionContextOf } from "@/lib/gate/session-context";
import { judge } from "@/lib/policy/judge";
import { rule } from "@/lib/policy/testing/judging";
import type { Actor, Role } from "@/lib/protocol/common";
import { rememberRules } from "@/lib/rules/rules";
import { lockSession } from "@/lib/runs/sessions";
import { shellTool } from "@/lib/tools/shell/shell";
import type { Tool, ToolContext, ToolResult } from "@/lib/tools/tool";
import { prepareWorkspace } from "@/lib/workspaces/workspaces";

export interface ShellSession {
  owner: Actor;
  sessionId: string;
  runId: string;
  workerId: string;
  root: string;
  /** Runs a tool as the worker would once a person has approved the call. */
  call<S extends z.ZodType>(tool: Tool<S>, args: z.input<S>, changes?: Partial<ToolContext>): Promise<ToolResult>;
  shell(command: string, changes?: Partial<ToolContext>): Promise<ToolResult>;
  /** Takes the short form "deny read .env". */
  addRules(scope: "user" | "team", ...written: string[]): Promise<void>;
  write(files: Record<string, string>): void;
  read(path: string): string;
}

/** A stored session with a live run, on which tools are called directly. */
export async function openShellSession({
  role = "admin",
  workspaceId,
}: {
  role?: Role;
  workspaceId?: string;
} = {}): Promise<ShellSession> {
  const owner = await createPerson(role);
  const session = onlyRow(
    await db().insert(sessions).values({ userId: owner.id, workspaceId, mode: "default" }).returning(),
  );
  const ids = { sessionId: session.id, runId: randomUUID(), workerId: randomUUID(), userId: owner.id };
  await db()
    .insert(runs)
    .values({
      ...ids,
      id: ids.runId,
      purpose: "turn",
      status: "running",
      model: "none",
      interactive: true,
      firstEventId: 1,
    });
  await db()
    .insert(workers)
    .values({ id: ids.workerId, expiresAt: new Date(Date.now() + 3_600_000) });
  const { workspace } = await sessionContextOf(db(), session);
  await prepareWorkspace(workspace, new AbortController().signal);

  const call: ShellSession["call"] = async (tool, args, changes) => {
    const context = await sessionContextOf(db(), session);
    return tool.run(tool.schema.parse(args), {
      ...ids,
      ...context,
      callId: randomUUID(),
      verdict: judge({ tool: tool.name, arguments: args as Record<string, unknown> }, context.policy),
      approved: true,
      approvedBase: null,
      turnId: ids.runId,
      outgoing: null,
      leaving: new AbortController().signal,
      grantedHosts: [],
      response: null,
      canSeeImages: false,
      cancel: new CancelToken(),
      progress() {},
      write: (work) => transaction((tx) => lockSession(tx, session.id).then(() => work(tx))),
      ...changes,
    });
  };
  return {
    ...ids,
    owner,
    root: workspace.root,
    call,
    shell: (command, changes) => call(shellTool, { command }, changes),
    async addRules(scope, ...written) {
      await transaction((tx) =>
        rememberRules(
          tx,
          owner,
          written.map((one) => rule(one, { scope })),
          session.id,
        ),
      );
    },
    write: (files) => writeFiles(workspace.root, files),
    read: (path) => readFileSync(join(workspace.root, path), "utf8"),
  };
}

export function jobIdOf({ output }: ToolResult): string {
  return /id=([\w-]+)/.exec(output)?.[1] ?? "";
}
