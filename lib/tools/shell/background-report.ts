import { stat } from "node:fs/promises";
import { setTimeout as pause } from "node:timers/promises";
import * as z from "zod";
import { db } from "@/db/client";
import { excerpt } from "@/lib/compress/lines";
import { STILL_RUNNING } from "@/lib/protocol/tools";
import { type BackgroundRow, findBackgroundCommand, updateBackgroundCommand } from "@/lib/runs/background";
import { findOutput, outputPath, readRange } from "@/lib/storage/outputs";
import { shortenText } from "@/lib/tools/shorten";
import type { ToolContext, ToolResult } from "@/lib/tools/tool";
import { describeExit, withEnding } from "./result";

export const backgroundIdSchema = z.object({ id: z.string().trim().describe("The id that shell gave.") });

const POLL_MS = { first: 50, most: 500 };
/** The most that one reading holds in memory. */
const MAX_READ_BYTES = 8 * 1024 * 1024;

async function outputSize({ sessionId, id }: BackgroundRow): Promise<number> {
  const stats = await stat(outputPath(sessionId, id)).catch(() => null);
  return stats?.size ?? 0;
}

/** Grows with all that the model has yet to read. */
export async function newsOf(job: BackgroundRow): Promise<number> {
  return job.refusals.length - job.refusalsRead + Math.max(0, (await outputSize(job)) - job.bytesRead);
}

/** The command once it has ended or `isEnough`, or as it is when the time is up. It may run on another worker. */
export async function awaitCommand(
  { sessionId, cancel }: ToolContext,
  id: string,
  waitMs: number,
  isEnough?: (job: BackgroundRow) => Promise<boolean>,
): Promise<BackgroundRow> {
  const deadline = Date.now() + waitMs;
  for (let pauseMs = POLL_MS.first; ; pauseMs = Math.min(pauseMs * 1.1, POLL_MS.most)) {
    const job = await findBackgroundCommand(db(), sessionId, id);
    if (job.status !== "running" || Date.now() >= deadline || (await isEnough?.(job))) return job;
    await pause(pauseMs, null, { signal: cancel.signal });
  }
}

export function describeJob({ id, command }: BackgroundRow): string {
  return `id=${id} (${excerpt(command.replace(/\s+/g, " "), 80)})`;
}

export function describeState(job: BackgroundRow): string {
  switch (job.status) {
    case "running":
      return job.killRequested ? "Still running, but its worker has been asked to kill it" : STILL_RUNNING;
    case "exited":
      return describeExit(job.exitCode ?? 0);
    case "killed":
      return "Killed before it finished";
    case "timed_out":
      return "Timed out and was killed";
    case "failed":
      return `Failed: ${job.problem}`;
    case "interrupted":
      return "The command was interrupted: its worker went away, and it died too. It may have done part of its work, and it was not started again";
  }
}

async function readNew(job: BackgroundRow): Promise<{ text: string; size: number }> {
  const size = await outputSize(job);
  const file = size > job.bytesRead ? await findOutput(job.sessionId, job.id) : null;
  if (!file) return { text: "", size: job.bytesRead };
  const start = Math.max(job.bytesRead, size - MAX_READ_BYTES);
  const text = await readRange(file, start, size - start).finally(() => file.close());
  const skipped = start > job.bytesRead ? `[${start - job.bytesRead} earlier bytes are left out.]\n` : "";
  return { text: skipped + text, size };
}

/** What the command has printed since it was last read, and how it stands. */
export async function reportOn(job: BackgroundRow, context: ToolContext): Promise<ToolResult> {
  const { text, size } = await readNew(job);
  const shown = await shortenText(context, text || "[No new output]");
  await context.write((tx) =>
    updateBackgroundCommand(tx, job.id, {
      bytesRead: size,
      refusalsRead: job.refusals.length,
      ...(job.status !== "running" && { endUntold: false }),
    }),
  );
  const advice = job.problem && job.status !== "failed" ? [job.problem] : [];
  const result = withEnding(shown, describeState(job), job.refusals.slice(job.refusalsRead), advice);
  return job.status === "exited" ? { ...result, details: { ...result.details, exit_code: job.exitCode } } : result;
}
