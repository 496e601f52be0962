import { join } from "node:path";
import { log } from "@/lib/base/log";
import { codeOf, PlainError } from "@/lib/base/plain-error";
import { Conflict, isEmpty } from "@/lib/changes/change-set";
import { readStage } from "@/lib/changes/staged";
import { pathDenier } from "@/lib/policy/paths";
import { withDiscardedChanges } from "@/lib/runs/discarded";
import { makeStage, type Stage } from "@/lib/sandbox/staging";
import { stagingFolderFor } from "@/lib/sandbox/staging-status";
import { removeTreeSoon } from "@/lib/storage/remove";
import type { ToolContext, ToolResult } from "@/lib/tools/tool";
import type { ShellCall } from "./launch";

const USE_DIRECT = "With direct: true a command runs on the workspace itself, and is judged by its text.";

/** What programs print when overlayfs refuses to rename an old folder or copy up another user's file, or splits a hard link. */
const BROKEN_BY_STAGING: [sign: RegExp, cause: string][] = [
  [/cross-device link|\bEXDEV\b/i, "a folder that was there before cannot be renamed in one step. Use mv, which copes"],
  [/too large for defined data type|\bEOVERFLOW\b/i, "another system user's files cannot be changed"],
  [/hardlink different from source/i, "a git clone of a local path needs --no-hardlinks"],
];

function withStagingHint(ran: ToolResult): ToolResult {
  const causes = BROKEN_BY_STAGING.filter(([sign]) => sign.test(ran.output)).map(([, cause]) => cause);
  if (causes.length === 0) return ran;
  const hint = `Staging probably caused the error below: ${causes.join("; ")}. ${USE_DIRECT}`;
  return { ...ran, output: `[${hint}]\n${ran.output}` };
}

/** Runs a command on a stage, and gives its result with the changes that it left there. */
export async function runStaged(
  call: ShellCall,
  context: ToolContext,
  run: (stage: Stage) => Promise<ToolResult>,
): Promise<ToolResult> {
  const { workspace, callId, policy, cancel } = context;
  const parent = await stagingFolderFor(workspace.root);
  if (!parent)
    throw new PlainError(
      `The command did not run: there is no place outside this workspace to stage it. ${USE_DIRECT}`,
    );
  const stage = makeStage(join(parent, callId), workspace.root);
  let changes: ToolResult["changes"];
  try {
    const result = withStagingHint(await run(stage).catch(explainFailedMount));
    try {
      cancel.signal.throwIfAborted();
      const denies = pathDenier("write", policy);
      const found = await readStage(stage, workspace, {
        isProtected: (path) => denies(path) !== null,
        signal: cancel.signal,
      });
      changes = isEmpty(found) ? undefined : found;
      return { ...result, changes };
    } catch (error) {
      if (cancel.reason) return { ...result, failed: true };
      const { output } = withDiscardedChanges({ name: "shell", arguments: { ...call } }, result, {
        status: "error",
        output: explain(error),
      });
      return { ...result, failed: true, output };
    }
  } finally {
    if (!changes) removeTreeSoon(stage.folder);
  }
}

function explainFailedMount(error: unknown): never {
  if (!(error instanceof PlainError && error.message.includes("mount:"))) throw error;
  log().warn({ error }, "a stage could not be mounted");
  throw new PlainError(
    `The command did not run: this workspace cannot be staged, perhaps because a disk is mounted inside it. ${USE_DIRECT}`,
  );
}

function explain(error: unknown): string {
  if (error instanceof Conflict) return error.message;
  if (error instanceof PlainError) return `${error.message} ${USE_DIRECT}`;
  if (codeOf(error) === "ENOENT") return "A file or folder that it touched was removed meanwhile.";
  if (codeOf(error) !== "EACCES") log().error({ error }, "a stage could not be read");
  return `The server could not read all that it changed. ${USE_DIRECT}`;
}
