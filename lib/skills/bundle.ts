import { posix } from "node:path";
import { PlainError } from "@/lib/base/plain-error";
import { runJob } from "@/lib/files/thread/pool";
import type { ZippedFile } from "@/lib/files/unzip";
import { SKILL_FILE, SKILL_LIMITS } from "@/lib/protocol/skills";
import { readSkillFile, type SkillFile } from "./skill-file";

/** A whole skill: its SKILL.md, and its other files by their paths from there. */
export interface Bundle extends SkillFile {
  files: ZippedFile[];
}

const depthOf = ({ path }: ZippedFile): number => path.split("/").length;

/** A zip file of one skill, with or without folders around it, or a SKILL.md alone. */
export async function readUpload(bytes: Buffer, signal: AbortSignal): Promise<Bundle> {
  if (bytes.toString("latin1", 0, 2) !== "PK") return { ...(await readSkillFile(bytes)), files: [] };
  const all = await runJob("unzipFiles", [bytes, SKILL_LIMITS], signal);
  const [main, ...others] = all
    .filter(({ path }) => posix.basename(path).toLowerCase() === SKILL_FILE.toLowerCase())
    .sort((a, b) => depthOf(a) - depthOf(b));
  if (!main) throw new PlainError(`The zip file has no ${SKILL_FILE}.`);
  const folder = main.path.slice(0, -SKILL_FILE.length);
  // One further down in the skill's own folder is only an example or a template.
  const second = others.find((other) => depthOf(other) === depthOf(main) || !other.path.startsWith(folder));
  if (second)
    throw new PlainError(`The zip file has both ${main.path} and ${second.path}. Upload one skill at a time.`);
  const files = all
    .filter((file) => file !== main && file.path.startsWith(folder))
    .map(({ path, content }) => ({ path: path.slice(folder.length), content }));
  if (files.some(({ path }) => path.startsWith(`${SKILL_FILE}/`)))
    throw new PlainError(`${SKILL_FILE} is both a file and a folder in the zip file.`);
  return { ...(await readSkillFile(main.content)), files };
}

export function allFilesOf({ source, files }: Bundle): ZippedFile[] {
  return [{ path: SKILL_FILE, content: Buffer.from(source) }, ...files];
}
