import { createHash } from "node:crypto";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { withTree } from "./tree";
import { unreadVersion } from "./versions";

test.each([0, 2 ** 20, 2 ** 20 + 1, 2.5 * 2 ** 20])(
  "a file of %i bytes gets the digest of all of them",
  async (size) => {
    const root = mkdtempSync(join(tmpdir(), "holdpoint-versions-"));
    onTestFinished(() => rmSync(root, { recursive: true }));
    const bytes = Buffer.alloc(size, "abcdefg");
    writeFileSync(join(root, "file"), bytes);
    const { sha256 } = await withTree(root, (tree) => tree.read("file", unreadVersion(statSync(join(root, "file")))));
    expect(sha256).toBe(createHash("sha256").update(bytes).digest("hex"));
  },
);
