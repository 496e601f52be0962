import { posix } from "node:path";
import type { Change } from "@/lib/changes/change-set";
import { type Examination, theirContent } from "@/lib/changes/examination";
import { keys, recall } from "@/lib/changes/origins";
import { hasSameContent, isRead, plainVersion } from "@/lib/changes/versions";
import { pacer } from "@/lib/files/pacer";
import { onDisk } from "@/lib/files/raw-names";
import { type FileFacts, losesContent, MOST_COMMITTED_DELETIONS } from "@/lib/policy/changes/facts";
import { algorithmOf, blobIdsOf } from "./blob-ids";
import { historyIn, judgeHistory } from "./history";
import { askHoldings, type Holdings } from "./holdings";
import type { Repository } from "./repositories";

/** The part of a change set that lies in one repository. */
export interface Share extends Repository {
  gitFolder: string;
  files: [Change, FileFacts][];
  bookkeeping: Change[];
}

/** Asks each repository that the set bears on what it will still hold. Most small changes need no question at all. */
export async function findWhatGitHolds(exam: Examination): Promise<void> {
  for (const share of await sharesOf(exam)) await examineShare(exam, share);
}

async function sharesOf({ files, sides }: Examination): Promise<Share[]> {
  const shares = new Map<string, Share>();
  const pace = pacer();
  for (const [change, facts] of files) {
    await pace();
    if (facts.regenerable) continue;
    const isBookkeeping = facts.kind === "git" && change.git;
    const repository = isBookkeeping
      ? { gitFolder: isBookkeeping, workTree: posix.dirname(isBookkeeping) }
      : await sides.repositories.repositoryOf(change.path);
    const gitFolder = repository?.gitFolder;
    if (!gitFolder) continue;
    const share = shares.get(gitFolder) ?? { ...repository, gitFolder, files: [], bookkeeping: [] };
    shares.set(gitFolder, share);
    if (isBookkeeping) share.bookkeeping.push(change);
    else share.files.push([change, facts]);
  }
  return [...shares.values()];
}

async function examineShare(exam: Examination, share: Share): Promise<void> {
  const { files, gitFolder } = share;
  const history = await historyIn(exam, share);
  const deleted = files.filter(([{ after }, { moved }]) => !after && !moved);
  const countsDeletions = deleted.length > MOST_COMMITTED_DELETIONS && exam.workspace.kind !== "private";
  const edited = files.filter(
    ([change, { fate }]) =>
      fate === "edited" &&
      !hasSameContent(exam.theirs.get(change) ?? null, change.after) &&
      !hasSameContent(change.before, change.after),
  );
  const lost = files.filter(([, facts]) => losesContent(facts));
  if (!history && !countsDeletions && edited.length + lost.length === 0) return;

  const algorithm = algorithmOf(await exam.sides.repositories.fileOf(gitFolder, "config"));
  const reverts = await possibleReverts(
    exam,
    share,
    edited.map(([change]) => change),
    algorithm,
  );
  const blobs = new Map<Change, string[]>();
  for (const change of new Set([
    ...[...lost, ...(countsDeletions ? deleted : [])].map(([each]) => each),
    ...reverts.keys(),
  ])) {
    const content = theirContent(exam, change);
    blobs.set(change, content ? await blobIdsOf(content.chunks, content.size, algorithm) : []);
    exam.gitView.signal.throwIfAborted();
  }
  if (!history && blobs.size === 0) return;

  const holdings = await askHoldings(exam.gitView, share, {
    blobs: [
      ...[...blobs.values()].flat(),
      ...(history?.entrusted.flatMap(({ entrusted }) => entrusted?.blobs ?? []) ?? []),
    ],
    newBlobs: [...reverts.values()].flat(),
    history: history !== null,
    soundness: history?.removesObjects ?? false,
    paths: countsDeletions,
  });
  if (history) await judgeHistory(exam, share, history, holdings);
  if (!holdings) return;

  const own = await ownObjects(exam, share, [...blobs.values()].flat());
  for (const [change, facts] of files) {
    const ids = blobs.get(change);
    if (!ids) continue;
    if (reverts.get(change)?.some((id) => holdings.wasKnown.has(id))) facts.fate = "reverted";
    if (holdings.isDamaged || !ids.some((id) => holdings.held.has(id))) continue;
    facts.heldByGit = true;
    const isOwn = ids.some(own.has);
    if (countsDeletions && !change.after && !isOwn && !own.repository && isInHead(change, share, holdings))
      facts.committed = true;
    const wasUncommitted = history !== null && !ids.some((id) => holdings.wasInHead.has(id));
    if (facts.fate !== "edited" && (isOwn || wasUncommitted)) entrust(exam, share, change, ids);
  }
}

/**
 * The edited files whose new text git may have had already. Unless git's own files changed too, the index would name
 * that text, which spares the question for an ordinary edit.
 */
async function possibleReverts(
  exam: Examination,
  share: Share,
  edited: Change[],
  algorithm: string,
): Promise<Map<Change, string[]>> {
  const reverts = new Map<Change, string[]>();
  for (const change of edited) {
    const { path, after } = change;
    reverts.set(change, after ? await blobIdsOf(exam.sides.after.chunks(path, after.kind), after.size, algorithm) : []);
  }
  if (edited.length > 0 && edited.length <= 20 && share.bookkeeping.length === 0) {
    const named = await exam.sides.repositories.namedByIndex(share.gitFolder, [...reverts.values()].flat());
    for (const [change, ids] of reverts) if (!ids.some((id) => named.includes(id))) reverts.delete(change);
  }
  // Going back to a text that the session itself made from their version takes nothing of theirs.
  const keyOf = ({ path, after }: Change): string => (after ? keys.file(path, after) : "");
  const noted = await recall(exam.q, exam.workspace.sessionId, [...reverts.keys()].map(keyOf));
  for (const change of reverts.keys()) {
    if (noted.get(keyOf(change))?.sha256 === exam.theirs.get(change)?.sha256) reverts.delete(change);
  }
  return reverts;
}

async function ownObjects({ q, workspace }: Examination, { gitFolder }: Share, ids: string[]) {
  const noted = await recall(q, workspace.sessionId, [keys.repository(gitFolder), ...ids.map(keys.object)]);
  return {
    repository: noted.has(keys.repository(gitFolder)),
    has: (id: string): boolean => noted.has(keys.object(id)),
  };
}

function isInHead({ path }: Change, { workTree }: Share, { headPaths }: Holdings): boolean {
  const relative = workTree === "." ? path : path.slice(workTree.length + 1);
  return headPaths.has(Buffer.from(onDisk(relative)).toString("latin1"));
}

/** Their content now lives only in a commit or stash of the session's, which it could otherwise drop unasked. */
function entrust(exam: Examination, { gitFolder }: Share, change: Change, blobs: string[]): void {
  const [{ path }, theirs] = [change, exam.theirs.get(change)];
  if (!theirs || !isRead(theirs)) return;
  exam.notes.push({
    key: keys.entrusted(path, theirs),
    theirs: plainVersion(theirs),
    entrusted: { gitFolder, path, blobs },
  });
}
