import { eq } from "drizzle-orm";
import { db, onlyRow } from "@/db/client";
import { calls, gates } from "@/db/schema/sessions";
import { codeOf } from "@/lib/base/plain-error";
import { changeSetPath } from "@/lib/changes/change-set";
import { heldDiff, listFiles } from "@/lib/changes/effects";
import { withSides } from "@/lib/changes/sides";
import { isApproval } from "@/lib/gate/close";
import { judgeFacts, loadFindings } from "@/lib/gate/held-changes";
import { type SessionContext, sessionContextOf } from "@/lib/gate/session-context";
import type { FileDiff } from "@/lib/protocol/changes";
import { type Actor, idSchema } from "@/lib/protocol/common";
import type { EffectFile, HeldFiles, HeldFilesQuery } from "@/lib/protocol/effects";
import { AppError, notFound } from "@/lib/protocol/errors";
import { runWithSession, turnIdOf } from "@/lib/runs/runs";
import { refuseAs } from "@/lib/services/failures";
import { openWorkspaceFor } from "@/lib/services/files/access";
import { maskWorkspaceSecrets } from "@/lib/workspaces/secrets";
import { canSee, mayReview } from "./access";

interface Held extends SessionContext {
  folder: string;
  files: EffectFile[];
}

/** For whoever is shown the approval. A reviewer reads all that they are asked to let land, as its owner does. */
async function openHeld(actor: Actor, runId: string, id: string): Promise<Held> {
  const [gate] = idSchema.safeParse(id).success ? await db().select().from(gates).where(eq(gates.id, id)) : [];
  const found = gate && (await runWithSession(db(), gate.runId));
  if (!gate || !found || turnIdOf(found.run) !== runId || !isApproval(gate)) throw notFound("approval");
  const reviews = mayReview(actor, gate);
  if (!reviews && !canSee(actor, found.session)) throw notFound("approval");
  const context = await (reviews
    ? sessionContextOf(db(), found.session).catch(refuseAs("forbidden"))
    : openWorkspaceFor(actor, found.session));

  if (!gate.request.staged) throw new AppError("conflict", "This approval holds no changes: its call has not run.");
  const settled = new AppError("conflict", "These changes no longer wait: they have landed or been discarded.");
  if (gate.status !== "open") throw settled;
  const { staged } = onlyRow(await db().select({ staged: calls.staged }).from(calls).where(eq(calls.id, gate.callId)));
  const { facts } = await loadFindings(gate.callId).catch((error: unknown) => {
    throw codeOf(error) === "ENOENT" ? settled : error;
  });
  const { issues } = await judgeFacts(facts, context.policy, staged?.approved ?? []);
  return { ...context, folder: changeSetPath(gate.callId), files: listFiles(facts, issues) };
}

export async function listHeldFiles(
  actor: Actor,
  runId: string,
  id: string,
  { q = "", cursor, limit }: HeldFilesQuery,
): Promise<HeldFiles> {
  const { files } = await openHeld(actor, runId, id);
  const wanted = q.normalize().toLowerCase();
  const found = wanted ? files.filter(({ path }) => path.normalize().toLowerCase().includes(wanted)) : files;
  const start = Number(cursor ?? 0);
  const end = start + limit;
  return { files: found.slice(start, end), total: found.length, next_cursor: end < found.length ? String(end) : null };
}

export async function getHeldDiff(actor: Actor, runId: string, id: string, path: string): Promise<FileDiff> {
  const { files, folder, workspace, policy } = await openHeld(actor, runId, id);
  // An address cannot carry the bytes of a name that is not UTF-8.
  const [file, alike] = files.filter((each) => each.path.toWellFormed() === path);
  if (!file) throw new AppError("validation", `These changes do not touch ${path}.`);
  if (alike) return { diff: null, note: "Its name cannot be told from another file's." };
  const { diff, note } = await withSides({ folder }, workspace, (sides) => heldDiff(sides, policy, file));
  return { diff: diff && (await maskWorkspaceSecrets(db(), workspace.id, diff)), note };
}
