import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import * as z from "zod";
import { db, onlyRow, retryWhileDatabaseDown } from "@/db/client";
import { artifacts } from "@/db/schema/files";
import { PlainError } from "@/lib/base/plain-error";
import { appendEvent } from "@/lib/events/append";
import { runJob } from "@/lib/files/thread/pool";
import { type OpenFile, openFile, withFile } from "@/lib/files/workspace-files";
import { LIMITS } from "@/lib/protocol/common";
import { describeSecrets, extensionOf, formatBytes } from "@/lib/protocol/files";
import type { Variables } from "@/lib/sandbox/environment";
import { maskChunks } from "@/lib/sandbox/secret-mask";
import { artifactPath, artifactRows, toArtifact } from "@/lib/storage/artifacts";
import { attachedName, contentTypeOf } from "@/lib/storage/names";
import { findSecrets } from "@/lib/storage/secrets-in-files";
import { chunksOf, type StoredBytes, storeBytes } from "@/lib/storage/stored-bytes";
import { defineTool, type ToolContext } from "@/lib/tools/tool";
import { readableSecretsOf } from "@/lib/workspaces/secrets";
import { filePathArgument, locateReadable, shownPath } from "./path";

const MAX_CHECKED_PAGE_BYTES = 10 * 1024 ** 2;
const MOST_NAMED = 20;

export const attachFileTool = defineTool({
  name: "attach_file",
  description:
    "Gives the person a file to download. It is the only way to hand a file over, so attach each finished result " +
    "and no scratch files. The download is a copy of the file as it is now: attach it again after changing it.",
  schema: z.object({
    file_path: filePathArgument,
    filename: z.string().nullish().describe("The name to show and save it under. The file's own, unless given."),
  }),
  async run({ file_path, filename: shownName }, context) {
    const { sessionId, turnId: runId, cancel } = context;
    const { within, written: path, real } = await locateReadable(file_path, context);
    const realPath = shownPath(within, real);
    const id = randomUUID();
    const copy = artifactPath({ sessionId, id });
    const secrets = await retryWhileDatabaseDown(() => readableSecretsOf(db(), context.workspace.id));
    const stored = await withFile(openFile(within, real), (opened) =>
      snapshot(path, opened, copy, secrets, cancel.signal),
    );
    const filename = attachedName(path, shownName);
    const contentType = contentTypeOf(extensionOf(filename) ? filename : path);
    await context.write(async (tx) => {
      const values = { id, sessionId, path, realPath, filename, contentType, ...stored };
      const row = onlyRow(await tx.insert(artifacts).values(values).returning());
      appendEvent(tx, { sessionId, runId }, "artifact.created", toArtifact(row));
    });
    const { byteSize, maskedSecrets } = stored;
    const isPage = contentType.startsWith("text/html") && byteSize <= MAX_CHECKED_PAGE_BYTES;
    // The file is attached by now, so a failure to give advice must not fail the call.
    const lacking = isPage ? await unattachedFilesOf(path, copy, context).catch(() => []) : [];
    const sentences = [
      `Attached ${filename} (${byteSize} bytes) as a downloadable artifact.`,
      maskedSecrets.length > 0 && `The copy has [masked] in place of ${describeSecrets(maskedSecrets)}.`,
      lacking.length > 0 &&
        `The page also needs these, which are not attached so far: ${lacking.slice(0, MOST_NAMED).join(", ")}.`,
      /\s/.test(path) && `A Markdown link to it needs angle brackets: (<${path}>).`,
    ];
    return { output: sentences.filter(Boolean).join(" ") };
  },
});

/** The model never sees the preview, so it would not learn that its report shows bare. */
async function unattachedFilesOf(path: string, copy: string, { sessionId, cancel }: ToolContext): Promise<string[]> {
  const needed = await runJob("filesOfPage", [path, await readFile(copy)], cancel.signal);
  const attached = new Set((await artifactRows(db(), sessionId)).map((artifact) => artifact.path));
  return needed.filter((file) => !attached.has(file));
}

async function snapshot(
  path: string,
  { file, stats }: OpenFile,
  to: string,
  secrets: Variables,
  signal: AbortSignal,
): Promise<StoredBytes & { maskedSecrets: string[] }> {
  if (stats.size > LIMITS.artifactBytes) {
    const limit = formatBytes(LIMITS.artifactBytes);
    throw new PlainError(`${path} has ${stats.size} bytes, over the limit of ${limit}. Compress or split it.`);
  }
  const { names, canBeMasked } = await findSecrets(chunksOf(file, stats.size), secrets);
  if (names.length > 0 && !canBeMasked) {
    throw new PlainError(
      `${path} was not attached: it holds ${describeSecrets(names)}, and masking would damage it. The person can still fetch it from the Workspace tab.`,
    );
  }
  const source = maskChunks(chunksOf(file, stats.size), names.length > 0 ? Object.values(secrets) : []);
  try {
    return { ...(await storeBytes(source, to, signal)), maskedSecrets: names };
  } catch (error) {
    throw signal.aborted ? new PlainError(`Stopped before ${path} was attached.`) : error;
  }
}
