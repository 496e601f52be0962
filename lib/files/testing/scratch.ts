import { randomUUID } from "node:crypto";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import type { Workspace } from "@/lib/files/workspace";

export type Files = Record<string, string | Buffer>;

export function writeFiles(root: string, files: Files): void {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
}

/** A workspace that lasts one test. Beside it is `outside`, named like it plus a suffix, which holds secret.txt. */
export function scratchWorkspace(files: Files = {}): Workspace & { outside: string } {
  const base = realpathSync(mkdtempSync(join(tmpdir(), "holdpoint-files-")));
  onTestFinished(() => rmSync(base, { recursive: true, force: true }));
  const root = join(base, "work");
  const outside = `${root}-other`;
  mkdirSync(root);
  writeFiles(root, files);
  writeFiles(outside, { "secret.txt": "outside secret" });
  return { sessionId: randomUUID(), id: null, kind: "private", root, readOnly: false, outside };
}
