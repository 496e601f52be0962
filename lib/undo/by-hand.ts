import { appendFile, mkdir, readFile } from "node:fs/promises";
import { workspacePath } from "@/lib/changes/contents";
import { unless } from "@/lib/files/pinned-folder";

// What people upload and delete on a project's page, so that a turn that runs meanwhile does not take it for its own.

export interface ByHand {
  path: string;
  /** Null for a deletion, which may be that of a folder. */
  sha256: string | null;
}

const logPath = (id: string): string => workspacePath(id, "by-hand.log");

/** Call it before the change, so that no snapshot sees the change without the note. */
export async function noteByHand(id: string, { path, sha256 }: ByHand): Promise<void> {
  await mkdir(workspacePath(id), { recursive: true, mode: 0o700 });
  await appendFile(logPath(id), `\n${Date.now()} ${sha256 ?? "-"} ${Buffer.from(path).toString("base64url")}`);
}

export async function byHandSince(id: string, since: Date): Promise<ByHand[]> {
  const log = (await readFile(logPath(id), "utf8").catch(unless("ENOENT"))) ?? "";
  return log.split("\n").flatMap((line) => {
    const [at, sha256 = "", path] = line.split(" ");
    if (!path || Number(at) < since.getTime()) return [];
    return { path: Buffer.from(path, "base64url").toString(), sha256: sha256 === "-" ? null : sha256 };
  });
}
