import { randomUUID } from "node:crypto";
import { mkdir, rename } from "node:fs/promises";
import { and, eq, ne } from "drizzle-orm";
import { db } from "@/db/client";
import { rules } from "@/db/schema/rules";
import { sessions } from "@/db/schema/sessions";
import { type Tx, transaction } from "@/db/transaction";
import { audit } from "@/lib/audit/audit";
import { sessionPath } from "@/lib/base/config";
import { idFrom } from "@/lib/base/digest";
import { nameSome } from "@/lib/changes/change-set";
import { appendEvent } from "@/lib/events/append";
import { denialOf, reasonToWithhold } from "@/lib/files/denied";
import { type Copy, NewIds } from "@/lib/forks/copy";
import { type CopiedFiles, copyFiles } from "@/lib/forks/files";
import { type ForkPoint, findForkPoint, removedRunIds } from "@/lib/forks/point";
import { copyRows } from "@/lib/forks/rows";
import type { Actor } from "@/lib/protocol/common";
import { AppError, isAppError } from "@/lib/protocol/errors";
import type { ForkBody, Session } from "@/lib/protocol/sessions";
import { resolveModel } from "@/lib/providers/models";
import { insertRules } from "@/lib/rules/rules";
import { findSession, lockSession, notifySessionList, type SessionRow } from "@/lib/runs/sessions";
import { openWorkspaceFor } from "@/lib/services/files/access";
import { policyOf } from "@/lib/services/files/artifacts";
import { readSettings } from "@/lib/settings/settings";
import { requireDiskSpace } from "@/lib/storage/disk";
import { removeTree } from "@/lib/storage/remove";
import { readableSecretsOf } from "@/lib/workspaces/secrets";
import { checkWorkspaceAccess, type WorkspaceRow } from "@/lib/workspaces/workspaces";
import { visibleSession } from "./access";
import { refusalOf } from "./modes";
import { getSession } from "./sessions";

const TITLE_KEPT = 140;

const FOR_THE_MODEL =
  "This session is a fork: its earlier turns were copied from another session. What was approved there is not approved here. Background commands, the files of loaded skills, $HOME and /tmp did not come with it.";

function nullIfRefused(error: unknown): null {
  if (isAppError(error)) return null;
  throw error;
}

/** The caller's own session, from any turn of one that they can read. It gets nothing that they could not have had. */
export async function forkSession(actor: Actor, sourceId: string, body: ForkBody, key?: string): Promise<Session> {
  const id = key ? idFrom([actor.id, sourceId, body.run_id ?? null, key]) : randomUUID();
  if (await findSession(db(), id)) return getSession(actor, id);
  const source = await visibleSession(db(), actor, sourceId);
  const point = await findForkPoint(source, body.run_id ?? undefined);
  await requireDiskSpace();
  const workspace = source.workspaceId
    ? await checkWorkspaceAccess(db(), actor, source.workspaceId).catch(nullIfRefused)
    : null;
  const copy = await beginCopy(actor, id, point, workspace);
  const owner = (await getSession(actor, sourceId)).owner;
  const settings = await settingsFor(copy);

  try {
    await mkdir(sessionPath(copy.draftId), { recursive: true, mode: 0o700 });
    const files = await copyFiles(copy);
    const notes = shortcomings(copy, workspace, files);
    await transaction(async (tx) => {
      const forkNote = [FOR_THE_MODEL, ...notes].join("\n");
      const values = { ...settings, ...(workspace && { workspaceId: workspace.id, branch: source.branch }), forkNote };
      const [fork] = await tx.insert(sessions).values(values).onConflictDoNothing().returning();
      // A repeat of this request got there first.
      if (!fork) return;
      await copyRows(tx, copy, files);
      if (copy.isOwn) await copyRestrictions(tx, actor, copy);
      await requireUnchanged(tx, actor, copy);

      const scope = { sessionId: id, runId: null };
      const whose = copy.isOwn ? "" : `${owner.name}'s session `;
      appendEvent(tx, scope, "notice", {
        level: "info",
        text: `Forked from ${whose}“${source.title ?? "New session"}”`,
      });
      if (notes.length > 0) appendEvent(tx, scope, "notice", { level: "warning", text: notes.join(" ") });
      notifySessionList(tx, fork);
      const details = {
        fork_id: id,
        owner_id: source.userId,
        workspace_id: fork.workspaceId,
        withheld: files.withheld.length,
      };
      audit(tx, { actor, action: "session.forked", sessionId: sourceId, runId: point.last?.id, details });
      await removeTree(sessionPath(id));
      await rename(sessionPath(copy.draftId), sessionPath(id));
    });
  } finally {
    await removeTree(sessionPath(copy.draftId));
  }
  return getSession(actor, id);
}

async function beginCopy(actor: Actor, id: string, point: ForkPoint, workspace: WorkspaceRow | null): Promise<Copy> {
  const { source } = point;
  const isOwn = source.userId === actor.id;
  const place = (await openWorkspaceFor(actor, source).catch(nullIfRefused))?.workspace;
  const policy = await policyOf(source);
  return {
    ...{ ...point, id, isOwn, userId: actor.id, draftId: randomUUID(), ids: new NewIds() },
    folder: place?.kind === "private" || place?.kind === "git" ? place : null,
    sharesFolder: workspace !== null && workspace.kind !== "git",
    // An owner's fork is under the same rules, which go on hiding what they hid.
    isWithheld: (location, isFolder) =>
      !isOwn && Boolean(isFolder ? denialOf("read", policy, location, true) : reasonToWithhold(policy, location)),
    secrets: isOwn && workspace ? {} : await readableSecretsOf(db(), source.workspaceId),
  };
}

async function settingsFor({ id, userId, source, isOwn, lastEventId }: Copy): Promise<typeof sessions.$inferInsert> {
  const { title, instructions, effort, mode, reasoning } = source;
  const keepsMode = isOwn && !(await refusalOf(mode, await readSettings(db())));
  const model = source.model && (await resolveModel(db(), source.model).catch(nullIfRefused))?.id;
  return {
    ...{ id, userId, instructions, effort, model, lastEventId },
    title: title && `${[...title.replace(/ \(fork\)$/, "")].slice(0, TITLE_KEPT).join("")} (fork)`,
    mode: keepsMode ? mode : "default",
    reasoning: isOwn ? reasoning : "shown",
  };
}

/** How the fork's files differ from what its conversation tells of, in words for both the person and the model. */
function shortcomings({ source, runs }: Copy, workspace: WorkspaceRow | null, files: CopiedFiles): string[] {
  const listed = (paths: string[], sentence: string): string[] =>
    paths.length > 0 ? [`${sentence}: ${nameSome(paths)}.`] : [];
  return [
    ...(files.hasFolder || runs.length === 0 ? [] : [whyNoFolder(source, workspace)]),
    ...listed(files.withheld, "Left out, because a rule withholds them or they hold a secret"),
    ...listed(files.unreadable, "Left out, because they could not be read"),
    ...listed(files.notRewound, "Changed after that turn, and could not be put back"),
  ];
}

function whyNoFolder({ workspaceId }: SessionRow, workspace: WorkspaceRow | null): string {
  if (!workspaceId) return "The original's files are no longer stored, so this fork starts with an empty folder.";
  if (!workspace)
    return "The original's workspace is not open to this fork's owner, so it starts with an empty private folder.";
  return workspace.kind === "git"
    ? "The original's clone is no longer available, so this fork starts with a new one."
    : `Both sessions work in the one folder of “${workspace.name}”, so its files are as they are now.`;
}

/** A session's deny and ask rules go on holding in its owner's fork. What it allowed has to be allowed again. */
async function copyRestrictions(tx: Tx, actor: Actor, { id: sessionId, source }: Copy): Promise<void> {
  const held = await tx
    .select()
    .from(rules)
    .where(and(eq(rules.sessionId, source.id), ne(rules.action, "allow")));
  const fresh = { sessionId, id: undefined, hits: 0, lastHitAt: null };
  await insertRules(
    tx,
    actor,
    held.map((rule) => ({ ...rule, ...fresh })),
  );
}

/** The source is locked only now, since its lock holds up its run. */
async function requireUnchanged(tx: Tx, actor: Actor, { source, last }: Copy): Promise<void> {
  await lockSession(tx, source.id);
  await visibleSession(tx, actor, source.id);
  if (last && (await removedRunIds(tx, source.id)).has(last.id)) {
    throw new AppError("conflict", "That turn was taken back while it was being copied. Try again.");
  }
}
