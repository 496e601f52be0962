import { subtle } from "node:crypto";
import type * as z from "zod";
import { PlainError } from "@/lib/base/plain-error";
import { land } from "@/lib/changes/land";
import { planFile } from "@/lib/changes/planned";
import { denialOf, refuseDenied } from "@/lib/files/denied";
import { unifiedDiff } from "@/lib/files/diff";
import { unless } from "@/lib/files/pinned-folder";
import type { Workspace } from "@/lib/files/workspace";
import { openFile, readStart, statEntry, withFile } from "@/lib/files/workspace-files";
import { formatBytes } from "@/lib/protocol/files";
import { removeTree } from "@/lib/storage/remove";
import type { PlannedFiles, Tool, ToolContext } from "@/lib/tools/tool";
import { type Place, placeOf, shownPath, withTrueName } from "./path";

const MAX_FILE_BYTES = 32 * 1024 * 1024;

export interface Target {
  path: string;
  /** Null if there is no such file yet. */
  bytes: Buffer | null;
  /** Why its present content may not be looked at, if so. */
  readDenial: string | null;
}

interface Outcome {
  bytes: Buffer;
  summary: string;
}

interface Definition<Schema extends z.ZodType> extends Pick<Tool<Schema>, "name" | "description" | "schema"> {
  change(args: z.output<Schema>, target: Target): Outcome | Promise<Outcome>;
}

/** Builds a tool from a pure change of bytes, so that the diff a person approves and the write come from one place. */
export function defineFileChange<Schema extends z.ZodType<{ file_path: string }>>({
  change,
  ...tool
}: Definition<Schema>): Tool<Schema> {
  return {
    ...tool,
    async preview(args, context) {
      const { real, target } = await loadTarget(args.file_path, context, context.planned);
      const { bytes } = await change(args, target);
      context.planned.set(real, bytes);
      return { diff: await diffOf(real, target, bytes), base: await baseOf(real, target) };
    },
    async run(args, context) {
      const { place, real, target } = await loadTarget(args.file_path, context);
      if (context.approvedBase !== null && context.approvedBase !== (await baseOf(real, target))) {
        throw new PlainError(`${target.path} changed after this was approved, so nothing was written. Read it again.`);
      }
      const { bytes, summary } = await change(args, target);
      const output = withTrueName(summary + (await noteOnLinks(place)), place);
      const details = { diff: await diffOf(real, target, bytes) };
      const changes = await planFile(context.callId, place.within, place.real, [bytes], target.bytes);
      if (place.within === context.workspace) return { output, details, changes };
      // The session's home and temp folder hold nobody else's work, and are not staged or undone.
      await land(changes, place.within.root, async () => {}).finally(() => removeTree(changes.folder));
      return { output, details };
    },
  };
}

async function loadTarget(
  path: string,
  context: Pick<ToolContext, "workspace" | "policy">,
  planned?: PlannedFiles,
): Promise<{ place: Place; real: string; target: Target }> {
  const place = await placeOf(path, context);
  if (place.within.readOnly) {
    const holder = place.within === context.workspace ? "This workspace" : "A loaded skill";
    throw new PlainError(`${holder} is read-only, so its files cannot be changed.`);
  }
  if (path.endsWith("/")) throw new PlainError(`${path} names a folder, not a file.`);
  refuseDenied("write", context.policy, place);
  const real = shownPath(place.within, place.real);
  const bytes = planned?.get(real) ?? (await currentBytes(place.within, place.real));
  return { place, real, target: { path: place.written, bytes, readDenial: denialOf("read", context.policy, place) } };
}

/** Writing through a hard link would change files that no rule or card has named, perhaps outside the workspace. */
async function noteOnLinks({ within, real }: Place): Promise<string> {
  const others = ((await statEntry(within, real))?.nlink ?? 1) - 1;
  if (others <= 0) return "";
  return ` It was a hard link, and is now a file of its own: the old content stays under its other ${others === 1 ? "name" : `${others} names`}.`;
}

function currentBytes(workspace: Workspace, path: string): Promise<Buffer | null> {
  return withFile(openFile(workspace, path), (opened) => {
    // Replacing a file by renaming would get round its mode.
    if ((opened.stats.mode & 0o222) === 0) throw new PlainError(`${path} is marked read-only.`);
    if (opened.stats.size > MAX_FILE_BYTES) {
      throw new PlainError(`${path} is over ${formatBytes(MAX_FILE_BYTES)}. Change it with the shell tool.`);
    }
    return readStart(opened, MAX_FILE_BYTES);
  }).catch(unless("ENOENT"));
}

/** Includes the real path, so that an approval does not follow a link that was pointed elsewhere. */
async function baseOf(real: string, { bytes }: Target): Promise<string> {
  const digest = bytes && Buffer.from(await subtle.digest("SHA-256", bytes)).toString("hex");
  return `${digest ?? "absent"} ${real}`;
}

async function diffOf(real: string, { bytes: before, readDenial }: Target, after: Buffer): Promise<string> {
  const diff = readDenial && before ? null : await unifiedDiff(real, before, after);
  if (diff !== null) return diff;
  const newContent = await unifiedDiff(
    real,
    before && Buffer.alloc(0),
    Buffer.from(after.toString().replaceAll("\0", "␀")),
  );
  return before
    ? `${newContent}\\ This replaces the whole file, whose old content cannot be shown.\n`
    : `${newContent}`;
}
