import { createHash } from "node:crypto";
import { posix } from "node:path";
import * as z from "zod";
import { sessionPath } from "@/lib/base/config";
import { sha256 } from "@/lib/base/digest";
import { PlainError } from "@/lib/base/plain-error";
import { type Location, locate } from "@/lib/files/confine";
import { reasonToWithhold } from "@/lib/files/denied";
import type { Workspace } from "@/lib/files/workspace";
import { type OpenFile, openFile, readStart, statEntry, withFile } from "@/lib/files/workspace-files";
import { asSessionPath } from "@/lib/policy/session-paths";
import { HOME_FOLDER } from "@/lib/policy/shell/folders";
import { type ScriptUse, scriptsOf } from "@/lib/policy/shell/scripts";
import type { PolicyContext, PolicyScript } from "@/lib/policy/types";
import type { Script } from "@/lib/protocol/approvals";
import { formatBytes } from "@/lib/protocol/files";
import { HOME } from "@/lib/sandbox/own-files";
import { decodeText } from "@/lib/text/decode";

const MOST_LOOKED_FOR = 200;
const MOST_SHOWN = 10;
/** Of one file, and twice that of all together. */
const SHOWN_BYTES = 100 * 1024;
/** A larger file is told from another by its size and times. */
const MOST_HASHED_BYTES = 32 * 1024 * 1024;
const PROGRAM_START = /^(7f454c46|c[ef]faedfe|cafebabe)/;
const GUESSED = "Its folder comes from a variable, so another file of this name may be what runs.";
const REWRITTEN = "The command also writes to this file, so what runs may differ.";

interface Context {
  sessionId: string;
  workspace: Workspace;
  policy: PolicyContext;
  /** What earlier calls of the step will have written, by real path. */
  planned?: ReadonlyMap<string, Buffer>;
  /** An approval will be pinned to the digests, so whole files are hashed. */
  pins?: boolean;
}

export interface FoundScripts {
  shown: Script[];
  /** Those that a shell runs, shown or not. */
  forShell: PolicyScript[];
  /** What each path that was looked for holds, absent ones included. */
  digests: Record<string, string>;
}

interface Content {
  start: Buffer;
  size: number;
  digest: string;
}

interface Reading extends Omit<Script, "path"> {
  digest: string;
}

/** The files that a command would run, and those that its shell scripts would run in turn. */
export async function readScripts(command: string, context: Context): Promise<FoundScripts> {
  const shown: Script[] = [];
  const forShell: PolicyScript[] = [];
  const digests: FoundScripts["digests"] = {};
  const queue = scriptsOf(command);
  const unshown: string[] = [];
  let room = 2 * SHOWN_BYTES;
  let count = 0;
  for (const use of queue) {
    const path = nameOf(use.path, context);
    const key = JSON.stringify([path, use.entry]);
    if (key in digests) continue;
    if (++count > MOST_LOOKED_FOR) {
      unshown.push("any that follow");
      break;
    }
    const reading = await read(use, Math.min(SHOWN_BYTES, room), context);
    digests[key] = reading?.digest ?? "absent";
    if (!reading) continue;
    const { text } = reading;
    const note =
      [use.isGuess && GUESSED, use.isRewritten && REWRITTEN, reading.note].filter(Boolean).join(" ") || undefined;
    if (shown.length < MOST_SHOWN) shown.push({ path, text, note });
    else unshown.push(path);
    room = Math.max(0, room - Buffer.byteLength(text ?? ""));
    if (text && isShell(use, text)) {
      forShell.push({ path, text });
      const inner = scriptsOf(
        text,
        use.runBy === "package" ? posix.dirname(path) : use.folder,
        posix.dirname(use.path),
      );
      queue.push(...inner.slice(0, 10 * MOST_LOOKED_FOR));
    }
  }
  if (unshown.length > 0) shown.push({ path: "More scripts", text: null, note: `Not shown: ${unshown.join(", ")}.` });
  return { shown, forShell, digests };
}

function isShell({ runBy }: ScriptUse, text: string): boolean {
  if (runBy === "itself") return !text.startsWith("#!") || /^#!.*\b(ba|da|z|k)?sh\b/.test(text);
  return runBy !== "other";
}

function nameOf(path: string, { policy }: Context): string {
  const root = policy.workspaceRoots.find((one) => path.startsWith(`${one}/`));
  if (root) return path.slice(root.length + 1);
  const home = [HOME_FOLDER, HOME].find((one) => path.startsWith(`${one}/`));
  return home ? `~${path.slice(home.length)}` : path;
}

/** The agent can write to the session's home and temp folders as well, so a script there is shown too, as is a skill's. */
function placeOf(path: string, context: Context): [Workspace, string] | null {
  const { workspace, sessionId, policy } = context;
  const name = nameOf(path, context);
  if (name === path ? !/^(\/|\.\.\/)/.test(name) : !name.startsWith("~/")) return [workspace, name];
  const own = asSessionPath(name, policy);
  if (own?.folder === "skills") return [{ ...workspace, root: sessionPath(sessionId, "skills") }, own.path];
  const folder = name.startsWith("~/") ? "home" : name.startsWith("/tmp/") && policy.sandboxed && "tmp";
  return folder ? [{ ...workspace, root: sessionPath(sessionId, folder) }, name.replace(/^(~|\/tmp)\//, "")] : null;
}

/** Null where there is no such file, or it is the system's. */
async function read(use: ScriptUse, room: number, context: Context): Promise<Reading | null> {
  const place = placeOf(use.path, context);
  if (!place) return null;
  const [folder, path] = place;
  const hidden = (note: string, digest = note): Reading => ({ text: null, note, digest });
  try {
    const location = await locate(folder, path);
    const isInWorkspace = folder === context.workspace;
    if (!isInWorkspace && location.real !== location.written)
      return hidden("It is a link, which is not followed here.");
    const content = await contentOf(folder, location, isInWorkspace ? context : { pins: context.pins });
    if (!content) return null;
    const digest = `${content.digest} ${location.real}`;
    const withheld = isInWorkspace && reasonToWithhold(context.policy, location);
    if (withheld) return hidden(withheld, digest);
    if (use.entry) return await entryOf(content, use.entry);
    if (PROGRAM_START.test(content.start.toString("hex", 0, 4))) return hidden("It is a compiled program.", digest);
    const isCut = content.size > room;
    const bytes = content.start.subarray(0, room);
    // A shell runs a file with NULs in it all the same, so they must not keep it off the card.
    const text = (await decodeText(bytes, { isCut })) ?? bytes.toString();
    const note = isCut ? `Only the first ${formatBytes(room)} of ${formatBytes(content.size)} are shown.` : undefined;
    return { text: text.replaceAll("\r\n", "\n"), note, digest };
  } catch (error) {
    if (error instanceof PlainError) return hidden(error.message);
    throw error;
  }
}

async function contentOf(
  folder: Workspace,
  { real }: Location,
  { planned, pins }: Pick<Context, "planned" | "pins">,
): Promise<Content | null> {
  const bytes = planned?.get(real);
  if (bytes) return { start: bytes, size: bytes.length, digest: createHash("sha256").update(bytes).digest("hex") };
  if (!(await statEntry(folder, real))?.isFile()) return null;
  return withFile(openFile(folder, real), async (opened) => ({
    start: await readStart(opened, SHOWN_BYTES),
    size: opened.stats.size,
    digest: await digestOf(opened, pins),
  }));
}

async function digestOf({ file, stats }: OpenFile, pins = false): Promise<string> {
  if (!pins || stats.size > MOST_HASHED_BYTES) return `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
  const hash = createHash("sha256");
  const stream = file.createReadStream({ start: 0, end: MOST_HASHED_BYTES, autoClose: false });
  for await (const chunk of stream) hash.update(chunk);
  return hash.digest("hex");
}

const packageSchema = z.object({ scripts: z.record(z.string(), z.unknown()) });

/** Only these lines are pinned, so that adding a dependency does not make the call ask again. */
async function entryOf({ start, size, digest }: Content, entry: string): Promise<Reading | null> {
  let scripts: Record<string, unknown>;
  try {
    const json = JSON.parse((await decodeText(start)) ?? "");
    scripts = packageSchema.safeParse(json).data?.scripts ?? {};
  } catch {
    return { text: null, note: size > start.length ? "It is too large to show." : "It is not valid JSON.", digest };
  }
  const text = [`pre${entry}`, entry, `post${entry}`]
    .flatMap((name) => (typeof scripts[name] === "string" ? `# ${name}\n${scripts[name]}` : []))
    .join("\n");
  return text ? { text, digest: sha256(text) } : null;
}
