import { sessionPath } from "@/lib/base/config";
import { PlainError } from "@/lib/base/plain-error";
import { reasonToWithhold } from "@/lib/files/denied";
import { SANDBOX_ROOT, type Workspace } from "@/lib/files/workspace";
import { openFile, statEntry, withFile } from "@/lib/files/workspace-files";
import type { PolicyContext } from "@/lib/policy/types";
import { LIMITS } from "@/lib/protocol/common";
import { describeSecrets, type PatchSummary } from "@/lib/protocol/files";
import { runCommand } from "@/lib/sandbox/command";
import type { Variables } from "@/lib/sandbox/environment";
import { findSecrets } from "@/lib/storage/secrets-in-files";
import { chunksOf } from "@/lib/storage/stored-bytes";
import { shellWord } from "@/lib/text/shell-word";

const TIMEOUT_MS = 120_000;
const MOST_NAMED = 200;

const DIFF = 'git diff --cached --no-renames "$BASE"';

/** Prints pairs of a status and a path. Beyond git's own, I is for ignored and R for another repository. */
const SURVEY = String.raw`${DIFF} --name-status -z &&
  git ls-files -z --others --ignored --exclude-standard --directory --no-empty-directory | xargs -0 -r printf 'I\0%s\0' &&
  git ls-files -z --others --exclude-standard | xargs -0 -r printf 'R\0%s\0' &&
  git ls-files -z --stage | { grep -z ^160000 || true; } | while IFS=$'\t' read -r -d '' _ path; do
    [ -z "$(ls -A -- "$path")" ] || printf 'R\0%s/\0' "$path"
  done`;

/**
 * Compares the files with $BASE from a scratch repository that borrows only the clone's objects. The clone's config,
 * hooks and index are never read, so this is safe without a sandbox too, and changes nothing.
 */
function scriptFor(question: string): string {
  return `
    GIT_DIR=$(TMPDIR=/tmp mktemp -d) || exit
    export GIT_DIR GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
    trap 'rm -rf "$GIT_DIR"' EXIT
    set -o pipefail
    {
      git init --quiet --template= --object-format=$([ \${#BASE} = 64 ] && echo sha256 || echo sha1) &&
      export GIT_WORK_TREE=$PWD GIT_ALTERNATE_OBJECT_DIRECTORIES=$PWD/.git/objects &&
      git read-tree "$BASE" &&
      git diff-files -z --name-only --diff-filter=D --ignore-submodules | git update-index -z --force-remove --stdin &&
      git ls-files -z --cached --others --exclude-standard | git update-index -z --add --remove --stdin &&
      ${question}
    } 2>"$GIT_DIR/complaints" || { tail -n 3 "$GIT_DIR/complaints"; exit 1; }`;
}

async function askGit({ sessionId, root }: Workspace, base: string, question: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  const onOutput = (chunk: Buffer): void => {
    size += chunk.length;
    if (size > LIMITS.storedOutputBytes) throw new PlainError("The changes come to more than 100 MiB.");
    chunks.push(chunk);
  };
  const exitCode = await runCommand(
    {
      command: scriptFor(question),
      workspace: { root, mountedAt: SANDBOX_ROOT, writable: false },
      sessionFolder: sessionPath(sessionId),
      sessionFiles: "none",
      policy: null,
      guard: null,
      addedFolders: [],
      otherWorkspaces: [],
      variables: { BASE: base },
      gitSettings: {},
    },
    { signal: AbortSignal.timeout(TIMEOUT_MS), onOutput },
  );
  const output = Buffer.concat(chunks);
  if (exitCode !== 0)
    throw new PlainError(`Git could not compare the files. ${output.subarray(-500).toString().trim()}`);
  return output;
}

export interface PatchLimits {
  policy: PolicyContext;
  /** The paths of the files that were sent in the chat. */
  uploads: Set<string>;
  secrets: Variables;
  withSecrets: boolean;
}

async function reasonToLeaveOut(
  workspace: Workspace,
  status: string,
  path: string,
  { policy, uploads, secrets, withSecrets }: PatchLimits,
): Promise<string | null> {
  if (status === "I") return "Git ignores it.";
  if (status === "R") return "It is a repository of its own.";
  if (status === "A" && uploads.has(path)) return "It was uploaded in the chat.";
  if (reasonToWithhold(policy, { written: path, real: path })) return "A read rule covers it.";
  if (
    withSecrets ||
    Object.keys(secrets).length === 0 ||
    !(await statEntry(workspace, path).catch(() => null))?.isFile()
  )
    return null;
  // A masked value would be committed as readily as the real one, so the whole file stays out.
  const { names } = await withFile(openFile(workspace, path), ({ file }) => findSecrets(chunksOf(file), secrets));
  return names.length > 0 ? `It holds ${describeSecrets(names)}.` : null;
}

/** `git apply` skips what comes before the first diff. Names are quoted, so that none can begin a line. */
function preambleOf({ left_out, secrets }: PatchSummary): string {
  const lines = left_out.slice(0, MOST_NAMED).map(({ path, reason }) => `Left out: ${JSON.stringify(path)}. ${reason}`);
  if (left_out.length > MOST_NAMED) lines.push(`Left out: ${left_out.length - MOST_NAMED} more.`);
  if (secrets.length > 0) lines.unshift(`This patch carries ${describeSecrets(secrets)}.`);
  return lines.map((line) => `# ${line}\n`).join("");
}

export interface Patch {
  summary: PatchSummary;
  bytes: Buffer;
}

/** All that differs from the cloned commit, committed or not, for `git apply`. It begins by naming what it leaves out. */
export async function makePatch(workspace: Workspace, base: string, limits: PatchLimits): Promise<Patch> {
  const summary: PatchSummary = { files: [], left_out: [], secrets: [] };
  const exclusions: string[] = [];
  const survey = (await askGit(workspace, base, SURVEY)).toString();
  for (const [, status = "", path = ""] of survey.matchAll(/(\w)\0([^\0]+)\0/g)) {
    const reason = await reasonToLeaveOut(workspace, status, path, limits);
    if (reason) summary.left_out.push({ path, reason });
    else summary.files.push(path);
    if (reason && !"IR".includes(status)) exclusions.push(shellWord(`:(exclude,literal)${path}`));
  }
  const diff = (option: string): Promise<Buffer> =>
    askGit(workspace, base, `${DIFF} ${option} -- . ${exclusions.join(" ")}`);
  const bytes = await diff("--binary");
  // Removed lines may hold a secret too, and git packs a binary file's bytes.
  const isPacked = Object.keys(limits.secrets).length > 0 && bytes.includes("\nGIT binary patch\n");
  summary.secrets = (await findSecrets([isPacked ? await diff("--text") : bytes], limits.secrets)).names;
  return { summary, bytes: Buffer.concat([Buffer.from(preambleOf(summary)), bytes]) };
}
