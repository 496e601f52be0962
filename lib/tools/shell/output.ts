import { and, eq, sql } from "drizzle-orm";
import * as z from "zod";
import { db } from "@/db/client";
import { runs } from "@/db/schema/sessions";
import type { BackgroundRow } from "@/lib/runs/background";
import { defineTool } from "@/lib/tools/tool";
import { awaitCommand, backgroundIdSchema, newsOf, reportOn } from "./background-report";

const DEFAULT_WAIT_SECONDS = 3;
const MAX_WAIT_SECONDS = 600;
/** A server that has printed its address falls silent. So may a build between its steps, which is what `until_end` is for. */
const QUIET_MS = 2000;

export const shellOutputTool = defineTool({
  name: "shell_output",
  description:
    "Gives what a background command has printed since you last asked, and whether it still runs. To wait for it, set wait: do not sleep.",
  schema: backgroundIdSchema.extend({
    wait: z
      .number()
      .min(0)
      .nullish()
      .describe(
        `The most seconds to wait, up to ${MAX_WAIT_SECONDS}. It returns sooner once the command has ended, or has printed something and then fallen silent.`,
      ),
    until_end: z.boolean().nullish().describe("Waits through silences too. For a build or tests, not a server."),
  }),
  async run({ id, wait, until_end }, context) {
    const quietMs = wait ? QUIET_MS : 0;
    let [news, since] = [0, 0];
    const isEnough = async (job: BackgroundRow): Promise<boolean> => {
      const now = await newsOf(job);
      if (now !== news) [news, since] = [now, Date.now()];
      if (!until_end && news > 0 && Date.now() - since >= quietMs) return true;
      return context.leaving.aborted || isSteered(context.runId);
    };
    const seconds = Math.min(wait ?? (until_end ? MAX_WAIT_SECONDS : DEFAULT_WAIT_SECONDS), MAX_WAIT_SECONDS);
    return reportOn(await awaitCommand(context, id, seconds * 1000, isEnough), context);
  },
});

/** What the person has typed meanwhile should not wait for the command. */
async function isSteered(runId: string): Promise<boolean> {
  return (await db().$count(runs, and(eq(runs.id, runId), sql`json_array_length(${runs.pendingInputs}) > 0`))) > 0;
}
