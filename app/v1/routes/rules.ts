import { route } from "@/app/v1/route-definition";
import { backtestBody, backtestResultSchema, checkBody, checkResultSchema } from "@/lib/protocol/policy";
import {
  addedSchema,
  addPackBody,
  importBody,
  importReportSchema,
  packListSchema,
  ruleScopeQuery,
} from "@/lib/protocol/rule-files";
import {
  ruleChangesSchema,
  ruleDraftSchema,
  ruleListSchema,
  ruleSchema,
  rulesQuery,
  saveRuleQuery,
} from "@/lib/protocol/rules";
import { backtest } from "@/lib/services/rules/backtest";
import { addPack, exportRules, importRules, listPacks } from "@/lib/services/rules/rule-files";
import { createRule, deleteRule, getRule, listRules, updateRule } from "@/lib/services/rules/rules";
import { checkCall } from "@/lib/services/rules/tester";

export const ruleRoutes = [
  route(
    "GET /v1/rules",
    { summary: "List rules, newest first", query: rulesQuery, response: ruleListSchema },
    ({ actor, query }) => listRules(actor, query),
  ),
  route(
    "POST /v1/rules",
    { summary: "Add a rule", query: saveRuleQuery, body: ruleDraftSchema, response: ruleSchema, status: 201 },
    ({ actor, body, query }) => createRule(actor, body, query),
  ),
  route(
    "GET /v1/rules/export",
    { summary: "Download the team's rules or your own", query: ruleScopeQuery, produces: "application/json" },
    ({ actor, query }) => exportRules(actor, query),
  ),
  route(
    "POST /v1/rules/import",
    { summary: "Preview or import a file of rules", body: importBody, response: importReportSchema },
    ({ actor, body }) => importRules(actor, body),
  ),
  route(
    "GET /v1/rules/packs",
    { summary: "List the starter packs", query: ruleScopeQuery, response: packListSchema },
    ({ actor, query }) => listPacks(actor, query),
  ),
  route(
    "POST /v1/rules/packs",
    { summary: "Add a starter pack's rules", body: addPackBody, response: addedSchema, status: 201 },
    ({ actor, body }) => addPack(actor, body),
  ),
  route("GET /v1/rules/:id", { summary: "Get a rule", response: ruleSchema }, ({ actor, params }) =>
    getRule(actor, params.id),
  ),
  route(
    "PATCH /v1/rules/:id",
    {
      summary: "Change, disable or promote a rule",
      query: saveRuleQuery,
      body: ruleChangesSchema,
      response: ruleSchema,
    },
    ({ actor, params, body, query }) => updateRule(actor, params.id, body, query),
  ),
  route("DELETE /v1/rules/:id", { summary: "Delete a rule", status: 204 }, ({ actor, params }) =>
    deleteRule(actor, params.id),
  ),
  route(
    "POST /v1/policy/check",
    { summary: "Judge a call without running it", body: checkBody, response: checkResultSchema },
    ({ actor, body }) => checkCall(actor, body),
  ),
  route(
    "POST /v1/policy/backtest",
    {
      summary: "Find the past calls that draft rules would have changed",
      body: backtestBody,
      response: backtestResultSchema,
    },
    ({ actor, body }) => backtest(actor, body),
  ),
];
