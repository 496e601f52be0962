import { expect, it } from "vitest";
import { scratchWorkspace } from "@/lib/files/testing/scratch";
import { withTree } from "./tree";

it("finds bytes wherever they lie in a large file, also across two reads and at its end", async () => {
  const text = `first${"-".repeat(128 * 1024 - 8)}across${"-".repeat(200_000)}last`;
  const { root } = scratchWorkspace({ large: text });
  const sought = ["first", "across", "absent", "last", "last-"].map((word) => Buffer.from(word));
  await withTree(root, async (tree) => {
    expect((await tree.search("large", sought)).map(String)).toEqual(["first", "across", "last"]);
    expect(await tree.search("missing", sought)).toEqual([]);
  });
});
