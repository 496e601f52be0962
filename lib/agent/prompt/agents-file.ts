import { PlainError } from "@/lib/base/plain-error";
import { locate } from "@/lib/files/confine";
import { reasonToWithhold } from "@/lib/files/denied";
import type { Workspace } from "@/lib/files/workspace";
import { openFile, readStart, statEntry, withFile } from "@/lib/files/workspace-files";
import type { PolicyContext } from "@/lib/policy/types";
import { decodeText } from "@/lib/text/decode";

const NAMES = ["AGENTS.md", "CLAUDE.md"];
const MAX_BYTES = 32 * 1024;

/** The workspace's own instructions for the model: those of the first file that it has. */
export async function readAgentsFile(
  workspace: Workspace,
  policy: PolicyContext,
): Promise<{ name: string; text: string | null }> {
  for (const name of NAMES) {
    if (await statEntry(workspace, name).catch(() => null)) return { name, text: await read(workspace, name, policy) };
  }
  return { name: "", text: null };
}

async function read(workspace: Workspace, name: string, policy: PolicyContext): Promise<string | null> {
  try {
    const location = await locate(workspace, name);
    // Repositories link it to CLAUDE.md and the like. A link to anything else would put that file in the prompt unjudged.
    if (!location.real.endsWith(".md") || reasonToWithhold(policy, location)) return null;
    return await withFile(openFile(workspace, location.real), async (opened) => {
      const bytes = await readStart(opened, MAX_BYTES);
      if (opened.stats.size <= MAX_BYTES) return (await decodeText(bytes))?.trim() || null;
      const start = await decodeText(bytes, { isCut: true });
      return start && `${start}\n\n[${name} goes on; use the read tool for the rest.]`;
    });
  } catch (error) {
    if (error instanceof PlainError) return null;
    throw error;
  }
}
