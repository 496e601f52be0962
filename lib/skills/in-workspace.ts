import { PlainError } from "@/lib/base/plain-error";
import { type Location, locate } from "@/lib/files/confine";
import { denialOf } from "@/lib/files/denied";
import { listFolder } from "@/lib/files/folders";
import { type WalkEntry, walk } from "@/lib/files/walk";
import type { Workspace } from "@/lib/files/workspace";
import { explainFor, openFile, readStart, statEntry, withFile } from "@/lib/files/workspace-files";
import { readAsks } from "@/lib/policy/paths";
import type { PolicyContext } from "@/lib/policy/types";
import { formatBytes } from "@/lib/protocol/files";
import { SKILL_FILE, SKILL_LIMITS, type SkillList, type SkippedSkill } from "@/lib/protocol/skills";
import type { Bundle } from "./bundle";
import { readSkillFile, type SkillFile } from "./skill-file";

const FOLDERS = [".agents/skills", ".claude/skills"];
const MOST_LEFT_OUT = 20;

export interface Place {
  workspace: Workspace;
  policy: PolicyContext;
}

/** Nobody is asked about a skill's files one by one, so a rule that asks keeps a file out as one that denies does. */
function refuseRestricted(policy: PolicyContext, location: Location): void {
  const denial = denialOf("read", policy, location);
  if (denial) throw new PlainError(denial);
  const [rule] = [location.written, location.real].flatMap((path) => readAsks(policy, path));
  if (rule) throw new PlainError(`Reading ${location.written} needs approval, by the rule "${rule.pattern}".`);
}

/** Links are followed within the workspace only. Reads one byte past `limit`, so that the caller can tell. */
async function readWithin({ workspace, policy }: Place, path: string, limit: number): Promise<Buffer> {
  const location = await locate(workspace, path);
  refuseRestricted(policy, location);
  return withFile(openFile(workspace, location.real), (opened) => readStart(opened, limit + 1));
}

async function readMain(place: Place, folder: string): Promise<SkillFile> {
  return readSkillFile(await readWithin(place, `${folder}/${SKILL_FILE}`, SKILL_LIMITS.sourceBytes));
}

/** Notes why a path cannot be used, in place of failing. */
function noteIn(skipped: SkippedSkill[], path: string): (error: unknown) => null {
  return (error) => {
    if (!(error instanceof PlainError)) throw error;
    skipped.push({ path, reason: error.message });
    return null;
  };
}

/** The folder at `path` once links are followed, or null if there is none or a rule hides it. */
async function realFolder({ workspace, policy }: Place, path: string): Promise<string | null> {
  const location = await locate(workspace, path);
  if (denialOf("read", policy, location, true)) return null;
  return (await statEntry(workspace, location.real))?.isDirectory() ? location.real : null;
}

async function foldersIn(place: Place, parent: string): Promise<string[]> {
  const real = await realFolder(place, parent);
  if (real === null) return [];
  const { entries } = await listFolder(place.workspace, real, (name) => !name.startsWith("."));
  return entries.flatMap(({ name, kind }) => (kind === "file" ? [] : `${parent}/${name}`));
}

export async function workspaceSkills(place: Place): Promise<SkillList> {
  const { skills, skipped }: SkillList = { skills: [], skipped: [] };
  const paths: string[] = [];
  for (const parent of FOLDERS) paths.push(...((await foldersIn(place, parent).catch(noteIn(skipped, parent))) ?? []));
  // One of the two folders is often a link to the other.
  const seen = new Set<string>();
  for (const path of paths) {
    const real = await realFolder(place, path).catch(noteIn(skipped, path));
    if (real === null || seen.has(real)) continue;
    if (seen.add(real).size > SKILL_LIMITS.skills) {
      skipped.push({ path, reason: `It and any after it are past the limit of ${SKILL_LIMITS.skills} skills.` });
      break;
    }
    const main = await readMain(place, path).catch(noteIn(skipped, path));
    const first = skills.find(({ name }) => name === main?.name);
    if (first) skipped.push({ path, reason: `${first.path} has the same name.` });
    else if (main) skills.push({ id: null, name: main.name, description: main.description, scope: "workspace", path });
  }
  return { skills, skipped };
}

/** `leftOut` says why any of its files are missing. What git ignores is no part of a skill. */
export async function loadFromWorkspace(place: Place, folder: string): Promise<Bundle & { leftOut: SkippedSkill[] }> {
  const main = await readMain(place, folder);
  const { real } = await locate(place.workspace, folder);
  const files: Bundle["files"] = [];
  const leftOut: SkippedSkill[] = [];
  const isShown = (entry: WalkEntry): boolean =>
    !entry.isIgnored() &&
    !denialOf(
      "read",
      place.policy,
      { written: `${folder}/${within(entry)}`, real: entry.path },
      entry.kind === "folder",
    );
  const within = ({ path }: WalkEntry): string => path.slice(real ? real.length + 1 : 0);
  let room: number = SKILL_LIMITS.bytes;
  try {
    for await (const entry of walk(place.workspace.root, real, { enters: isShown })) {
      const path = within(entry);
      if (entry.kind === "folder" || path === SKILL_FILE || !isShown(entry)) continue;
      const content = await readWithin(place, `${folder}/${path}`, room).catch(noteIn(leftOut, path));
      room -= content?.length ?? 0;
      if (room < 0 || files.length + leftOut.length >= SKILL_LIMITS.files) {
        const limits = `${SKILL_LIMITS.files} files and ${formatBytes(SKILL_LIMITS.bytes)}`;
        leftOut.unshift({ path, reason: `It and those after it are past the limit of ${limits}.` });
        break;
      }
      if (content) files.push({ path, content });
    }
  } catch (error) {
    explainFor(folder)(error);
  }
  return { ...main, files, leftOut: leftOut.slice(0, MOST_LEFT_OUT) };
}
