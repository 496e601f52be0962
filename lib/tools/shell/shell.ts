import * as z from "zod";
import { filledText, LIMITS } from "@/lib/protocol/common";
import { MAX_SECRETS } from "@/lib/protocol/workspaces";
import type { Stage } from "@/lib/sandbox/staging";
import { shortenStoredOutput } from "@/lib/tools/shorten";
import { defineTool, type ToolContext, type ToolResult } from "@/lib/tools/tool";
import { startInBackground } from "./background-host";
import { sessionGuard } from "./guard";
import { type Outcome, prepareLaunch, runLaunch, type ShellCall } from "./launch";
import { hasPreview, previewCommand } from "./preview";
import { LiveOutput } from "./progress";
import { describeExit, withEnding } from "./result";
import { runStaged } from "./staging";

const DEFAULT_TIMEOUT_SECONDS = 120;
const MAX_TIMEOUT_SECONDS = 86_400;

export const shellTool = defineTool({
  name: "shell",
  description: [
    "Runs a bash command in the workspace and gives its output and exit code.",
    "Each command starts afresh in the workspace: files last, also in $HOME and $TMPDIR, but `cd` and variables do not.",
    "There is no terminal or input, and whatever a command leaves running is ended with it.",
    "For a server or a long job set run_in_background; later commands reach it on localhost.",
    "The network is reached through an HTTP proxy that lets out allowed hosts only. A refused host is named in the result.",
    "Files that a rule hides appear empty. Prefer read, grep, glob and edit for files.",
  ].join(" "),
  schema: z.object({
    command: filledText
      .refine((command) => Buffer.byteLength(command) <= LIMITS.commandBytes, {
        error: "is over 256 KiB; write a script file and run that",
      })
      .refine((command) => !command.includes("\0"), { error: "must not hold a NUL character" }),
    timeout: z
      .number()
      .positive()
      .max(MAX_TIMEOUT_SECONDS, { error: `counts seconds, and is at most ${MAX_TIMEOUT_SECONDS}` })
      .nullish()
      .describe(`Seconds until it is killed: ${DEFAULT_TIMEOUT_SECONDS} unless given, or never in the background.`),
    run_in_background: z.boolean().nullish().describe("Returns at once with an id for shell_output and shell_kill."),
    direct: z.boolean().nullish().describe("In guarded mode, runs it unstaged. Only for a command that staging broke."),
    use: z
      .array(filledText.max(100))
      .max(MAX_SECRETS)
      .nullish()
      .describe(
        "Names of tcp connections and workspace secrets that this one command needs. A person is always asked. With a connection it has a localhost of its own.",
      ),
  }),
  hasPreview,
  preview: previewCommand,
  async run({ timeout, run_in_background, ...call }, context) {
    const run = (stage?: Stage): Promise<ToolResult> =>
      runToEnd(call, timeout ?? DEFAULT_TIMEOUT_SECONDS, context, stage);
    if (!run_in_background)
      return context.verdict.staged && !context.workspace.readOnly ? runStaged(call, context, run) : run();
    await startInBackground(call, timeout ?? null, context);
    return {
      output: `Started in the background, id=${context.callId}\nRead it with shell_output, and end it with shell_kill.`,
    };
  },
});

async function runToEnd(
  call: ShellCall,
  timeoutSeconds: number,
  context: ToolContext,
  stage?: Stage,
): Promise<ToolResult> {
  const guard = sessionGuard(context.sessionId, context.grantedHosts);
  const launch = await prepareLaunch(call, context, guard);
  launch.plan.workspace.stage = stage?.folder;
  const live = new LiveOutput((text) => context.progress(text));
  const options = { signal: context.cancel.signal, timeoutSeconds, show: (chunk: Buffer) => live.add(chunk) };
  const outcome = await runLaunch(launch, options).finally(() => live.end());
  const shown = await shortenStoredOutput(context, context.callId, { command: call.command });
  const result = withEnding(shown, describeOutcome(outcome, timeoutSeconds), guard.refusals, outcome.notes);
  return { ...result, failed: outcome.exitCode !== 0, details: { ...result.details, exit_code: outcome.exitCode } };
}

function describeOutcome({ exitCode, timedOut }: Outcome, timeoutSeconds: number): string {
  if (exitCode !== null) return describeExit(exitCode);
  if (timedOut)
    return `Timed out after ${timeoutSeconds} s and was killed. Give a longer timeout, or set run_in_background.`;
  return "Killed before it finished";
}
