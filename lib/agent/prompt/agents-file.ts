import { posix } from "node:path";
import { PlainError } from "@/lib/base/plain-error";
import { locate } from "@/lib/files/confine";
import { reasonToWithhold } from "@/lib/files/denied";
import type { Workspace } from "@/lib/files/workspace";
import { openFile, readStart, statEntry, withFile } from "@/lib/files/workspace-files";
import { readAsks } from "@/lib/policy/paths";
import type { PolicyContext } from "@/lib/policy/types";
import { decodeText } from "@/lib/text/decode";

const NAMES = ["AGENTS.md", "CLAUDE.md"];
/** For the file and all that it imports. */
const MAX_BYTES = 32 * 1024;
const MOST_FILES = 20;

/** The workspace's own instructions for the model: those of the first file that it has. */
export async function readAgentsFile(
  workspace: Workspace,
  policy: PolicyContext,
): Promise<{ name: string; text: string | null }> {
  for (const name of NAMES) {
    if (await statEntry(workspace, name).catch(() => null))
      return { name, text: await readWithImports(workspace, name, policy) };
  }
  return { name: "", text: null };
}

async function readWithImports(workspace: Workspace, name: string, policy: PolicyContext): Promise<string | null> {
  // A set is walked to its end as it grows, and takes each path once, so files may import each other.
  const paths = new Set([name]);
  const parts: string[] = [];
  let room = MAX_BYTES;
  for (const path of paths) {
    const text = room > 0 && (await read(workspace, path, policy, room));
    if (!text) continue;
    parts.push(path === name ? text : `## Imported from ${path}\n${text}`);
    room -= Buffer.byteLength(text);
    for (const imported of importsOf(text, path)) if (paths.size < MOST_FILES) paths.add(imported);
  }
  return parts.join("\n\n") || null;
}

/** Each `@docs/style.md` outside code, relative to the file that names it. */
function importsOf(text: string, from: string): string[] {
  const prose = text.replace(/```.*?```|`[^`\n]*`/gs, "");
  const written = prose.match(/(?<=(?:^|\s)@)[^\s/]\S*\.md(?=[.,;:!?)]*(?:\s|$))/g) ?? [];
  return written.map((path) => posix.join(posix.dirname(from), path));
}

async function read(workspace: Workspace, name: string, policy: PolicyContext, room: number): Promise<string | null> {
  try {
    const location = await locate(workspace, name);
    // Repositories link it to CLAUDE.md and the like. A link to anything else would put that file in the prompt unjudged.
    if (!location.real.endsWith(".md") || reasonToWithhold(policy, location)) return null;
    // The agent can write an import, which must not get it a file that it would have to ask for.
    const isAsked = [location.written, location.real].some((path) => readAsks(policy, path).length > 0);
    if (isAsked && !NAMES.includes(name)) return null;
    return await withFile(openFile(workspace, location.real), async (opened) => {
      const bytes = await readStart(opened, room);
      if (opened.stats.size <= room) return (await decodeText(bytes))?.trim() || null;
      const start = await decodeText(bytes, { isCut: true });
      return start && `${start}\n\n[${name} goes on; use the read tool for the rest.]`;
    });
  } catch (error) {
    if (error instanceof PlainError) return null;
    throw error;
  }
}
