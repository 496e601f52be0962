import { db, retryWhileDatabaseDown } from "@/db/client";
import { type ChangeSet, changeSetPath, changesOf, loadChangeSet, saveChangeSet } from "@/lib/changes/change-set";
import { landedEffects } from "@/lib/changes/effects";
import { examineChanges, type Findings, folderFacts, plainFacts } from "@/lib/changes/examine";
import { plainNotesOn, saveNotes } from "@/lib/changes/origins";
import { prepareToHold, storeStage } from "@/lib/changes/storing";
import type { Workspace } from "@/lib/files/workspace";
import { judgeFacts, loadFindings, saveFindings } from "@/lib/gate/held-changes";
import { sessionContextOf } from "@/lib/gate/session-context";
import { redirectedPaths } from "@/lib/policy/redirected-paths";
import { factsOf } from "@/lib/protocol/tools";
import { recordHits } from "@/lib/rules/rules";
import { type CallResult, type CallRow, durationOf, finishCall, updateCall } from "@/lib/runs/calls";
import { withDiscardedChanges } from "@/lib/runs/discarded";
import { withLease } from "@/lib/runs/lease";
import { type HeldRun, turnIdOf } from "@/lib/runs/runs";
import { removeTree, removeTreeSoon } from "@/lib/storage/remove";
import type { ToolResult } from "@/lib/tools/tool";
import { landAndKeep } from "@/lib/undo/landing";
import { addToUndoPoint } from "@/lib/undo/points";
import { explainFailure } from "./failures";
import type { ClearedCall } from "./review";
import type { RunHandle, RunState } from "./run-handle";

// A call's changes pass through `calls.stage`: running, then held if a person must be asked, then landing. Marking it
// `landing` is the point of no return: from there any worker that gets the run finishes the landing, even after a Stop.

/** A change set that has been examined and stored. */
export interface Offered extends Findings {
  set: ChangeSet;
}

/** Finds out what a call's changes would do, and stores them. If it throws, nothing is left of them. */
export async function offerChanges(
  { cancel }: RunHandle,
  state: RunState,
  cleared: ClearedCall,
  changes: NonNullable<ToolResult["changes"]>,
): Promise<Offered> {
  const { call } = cleared;
  const { litter, ...made } = changes;
  try {
    const findings = await retryWhileDatabaseDown(async (): Promise<Findings> => {
      if (isJudged(cleared)) return examineChanges(db(), made, state.workspace, litter !== undefined, cancel.signal);
      const files = changesOf(made);
      return {
        facts: [...files.map(plainFacts), ...folderFacts(made, files)],
        notes: await plainNotesOn(db(), state.workspace, files),
      };
    });
    const set = litter ? await storeStage(made, litter, call.id) : made;
    await Promise.all([saveChangeSet(set), saveFindings(call.id, findings)]);
    const { verdict } = await judgeFacts(findings.facts, state.policy, approvedPaths(cleared, findings, state));
    if (verdict === "ask") await prepareToHold(set);
    return { set, ...findings };
  } catch (error) {
    await removeTree(changeSetPath(call.id));
    throw error;
  } finally {
    if (litter) removeTreeSoon(made.folder);
  }
}

/** Someone who approved a file's diff has seen its change set. A command's text says little of its own. */
function isJudged({ call, verdict, byApproval }: ClearedCall): boolean {
  return verdict.staged && (!byApproval || factsOf(call.name).effect === "runs_command");
}

/** The paths that ask rules have had their say on already. */
function approvedPaths(cleared: ClearedCall, { facts }: Findings, { policy }: RunState): string[] {
  if (!isJudged(cleared)) return facts.map(({ path }) => path);
  return cleared.byApproval ? redirectedPaths(String(cleared.call.arguments.command), policy) : [];
}

/** Records a call's changes, in place of its result. True if they may land now; otherwise the next pass takes them up. */
export async function holdOrRelease(
  held: HeldRun,
  state: RunState,
  cleared: ClearedCall,
  offered: Offered,
  result: CallResult,
): Promise<boolean> {
  const approved = approvedPaths(cleared, offered, state);
  const { policy, workspace } = await sessionContextOf(held.tx, held.session);
  const { verdict, ruleIds } = await judgeFacts(offered.facts, policy, approved);
  const lands = verdict === "allow" && !held.run.stoppedBy && !workspace.readOnly;
  // Held changes are judged again by the gate, which counts their hits.
  if (lands) held.tx.afterCommit.push(() => recordHits(ruleIds.filter((id) => !cleared.verdict.ruleIds.includes(id))));
  const staged = { result, approved, ranMs: durationOf(cleared.call) };
  // An approval of the call's text is no approval of what it turned out to do.
  await updateCall(
    held,
    cleared.call,
    lands ? { stage: "landing", staged } : { stage: "held", staged, status: "pending", gateId: null, verdict: null },
  );
  return lands;
}

/** Marks held changes as landing, in the transaction that checked Stop and judged them. */
export async function releaseHeld(held: HeldRun, { call, gate, verdict, byApproval }: ClearedCall): Promise<void> {
  const by = byApproval ? gate?.decidedBy : null;
  const note = by
    ? `${by.name} approved its changes to the workspace, and they have landed.${gate?.comment ? ` Their comment: ${gate.comment}` : ""}`
    : `Its changes to the workspace were held, and have now landed. ${verdict.reason}`;
  await updateCall(held, call, {
    status: "running",
    stage: "landing",
    staged: call.staged && { ...call.staged, note },
  });
}

/** Lands a call's changes, or finishes doing so, and gives the call its result. */
export async function landChanges(
  { lease }: RunHandle,
  workspace: Workspace,
  keepsUndo: boolean,
  call: CallRow,
  offered?: Offered,
): Promise<void> {
  if (!call.staged) throw new Error("A call that is landing has no result.");
  const { result, note } = call.staged;
  const landed = await (async () => {
    const { set, facts, notes } = offered ?? {
      set: await loadChangeSet(changeSetPath(call.id)),
      ...(await loadFindings(call.id)),
    };
    return { difference: await landAndKeep(set, workspace, keepsUndo), facts, notes };
  })().catch((error: unknown) => explainFailure(error, call));

  await withLease(lease, async (held) => {
    if (typeof landed === "string")
      return void (await finishCall(
        held,
        call,
        withDiscardedChanges(call, result, { status: "error", output: landed }),
      ));
    const effects = factsOf(call.name).effect === "runs_command" ? landedEffects(landed.facts) : undefined;
    const output = [note, result.output].filter(Boolean).join("\n\n");
    if (!(await finishCall(held, call, { ...result, output, details: { ...result.details, effects } }))) return;
    await Promise.all([
      keepsUndo && addToUndoPoint(held.tx, { ...call, runId: turnIdOf(held.run) }, landed.difference),
      saveNotes(held.tx, call.sessionId, landed.notes),
    ]);
  });
}
