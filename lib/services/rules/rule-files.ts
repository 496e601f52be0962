import { inArray } from "drizzle-orm";
import { db } from "@/db/client";
import { rules } from "@/db/schema/rules";
import { type Tx, transaction } from "@/db/transaction";
import { sha256 } from "@/lib/base/digest";
import { runJob } from "@/lib/files/thread/pool";
import { settleWaitingCalls } from "@/lib/gate/reconcile";
import { PACKS } from "@/lib/policy/packs";
import { writeRuleFile } from "@/lib/policy/rule-file/write";
import type { Actor } from "@/lib/protocol/common";
import { AppError } from "@/lib/protocol/errors";
import type { AddPackBody, ImportBody, ImportReport, PackList, RuleScopeQuery } from "@/lib/protocol/rule-files";
import type { RuleDraft } from "@/lib/protocol/rules";
import { compareRules, newcomers } from "@/lib/rules/compare";
import { columnsOf, draftOf, lockRulesOf, rulesOf, storedRuleOf } from "@/lib/rules/listing";
import { auditRule, insertRules, type RuleRow, rewriteRule } from "@/lib/rules/rules";
import { requireScope } from "./rules";

const MAX_PROBLEMS = 100;

function ownerOf(actor: Actor, scope: RuleDraft["scope"]): string | null {
  return scope === "team" ? null : actor.id;
}

export async function exportRules(actor: Actor, { scope }: RuleScopeQuery): Promise<Response> {
  const rows = await rulesOf(db(), ownerOf(actor, scope));
  return new Response(writeRuleFile(rows.map(draftOf)), {
    headers: {
      "content-type": "application/json",
      "content-disposition": `attachment; filename="holdpoint-${scope === "team" ? "team" : "personal"}-rules.json"`,
    },
  });
}

/** Does all that a file asks for, or nothing if any line is wrong. */
export async function importRules(actor: Actor, body: ImportBody): Promise<ImportReport> {
  const { text, scope, mode, preview, if_version } = body;
  requireScope(actor, scope);
  const file = await runJob("readRuleFile", [text, scope]);
  const problems = file.problems.slice(0, MAX_PROBLEMS);
  if (problems[0] && !preview) {
    throw new AppError(
      "validation",
      `Nothing was imported. Line ${problems[0].line}: ${problems[0].message}`,
      problems,
    );
  }
  const reportOn = async (rows: RuleRow[]): Promise<ImportReport> => {
    const [stored, now] = [rows.map(storedRuleOf), new Date()];
    const { lines, notInFile } = await compareRules(stored, file.rules, now);
    const isNew = newcomers(stored, now);
    return {
      rules: lines.map((line) => ({ ...line, is_new: mode === "add" ? isNew(line.rule) : line.status === "new" })),
      not_in_file: notInFile,
      left_out: file.leftOut,
      problems,
      ignored_fields: file.ignoredFields,
      version: sha256(JSON.stringify(stored)),
      added: 0,
      updated: 0,
      removed: 0,
    };
  };
  if (preview) return reportOn(await rulesOf(db(), ownerOf(actor, scope)));

  return changeRules(actor, scope, async (tx, rows) => {
    const report = await reportOn(rows);
    const fresh = report.rules.filter(({ is_new }) => is_new).map(({ rule }) => columnsOf(rule));
    const added = (await insertRules(tx, actor, fresh)).length;
    const { updated, removed } = mode === "match" ? await matchStored(tx, actor, rows, report) : report;
    // A repeat of a request whose answer was lost finds nothing to do, and is no conflict.
    if (if_version && if_version !== report.version && added + updated + removed > 0)
      throw new AppError("conflict", "The rules have changed since the preview, so nothing was imported.");
    return { ...report, added, updated, removed };
  });
}

/** A changed rule keeps its id and its hits. */
async function matchStored(
  tx: Tx,
  actor: Actor,
  rows: RuleRow[],
  report: ImportReport,
): Promise<{ updated: number; removed: number }> {
  const edits = new Map(
    report.rules.filter(({ status }) => status === "changed").map(({ stored, rule }) => [stored?.id, rule]),
  );
  for (const row of rows) {
    const edit = edits.get(row.id);
    if (edit) await rewriteRule(tx, actor, row, columnsOf(edit));
  }
  const unwanted = report.not_in_file.map(({ id }) => id);
  const removed = await tx.delete(rules).where(inArray(rules.id, unwanted)).returning();
  for (const row of removed) auditRule(tx, actor, "rule.deleted", row);
  return { updated: edits.size, removed: removed.length };
}

export async function listPacks(actor: Actor, { scope }: RuleScopeQuery): Promise<PackList> {
  const stored = (await rulesOf(db(), ownerOf(actor, scope))).map(draftOf);
  const isNew = newcomers(stored, new Date());
  const packs = PACKS.map((pack) => ({ ...pack, rules: pack.rules.map((rule) => ({ ...rule, scope })) }));
  return { packs: packs.map((pack) => ({ ...pack, missing: pack.rules.filter(isNew).length })) };
}

export async function addPack(actor: Actor, { name, scope }: AddPackBody): Promise<{ added: number }> {
  requireScope(actor, scope);
  const pack = PACKS.find((candidate) => candidate.name === name);
  if (!pack) throw new AppError("validation", `name: must be one of ${PACKS.map((known) => known.name).join(", ")}`);
  return changeRules(actor, scope, async (tx, rows) => {
    const fresh = pack.rules.map((rule) => ({ ...rule, scope })).filter(newcomers(rows.map(draftOf), new Date()));
    return { added: (await insertRules(tx, actor, fresh.map(columnsOf))).length };
  });
}

async function changeRules<T>(
  actor: Actor,
  scope: RuleDraft["scope"],
  change: (tx: Tx, rows: RuleRow[]) => Promise<T>,
): Promise<T> {
  const ownerId = ownerOf(actor, scope);
  const result = await transaction(async (tx) => {
    await lockRulesOf(tx, ownerId);
    return change(tx, await rulesOf(tx, ownerId).for("update"));
  });
  await settleWaitingCalls({ userId: ownerId ?? undefined });
  return result;
}
