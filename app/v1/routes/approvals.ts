import * as z from "zod";
import { route } from "@/app/v1/route-definition";
import {
  answerBody,
  answerResultSchema,
  approvalSchema,
  approvalsQuery,
  decisionBody,
  decisionResultSchema,
  openApprovalSchema,
} from "@/lib/protocol/approvals";
import { diffQuery, fileDiffSchema } from "@/lib/protocol/changes";
import { nextCursorSchema } from "@/lib/protocol/common";
import { heldFilesQuery, heldFilesSchema } from "@/lib/protocol/effects";
import { answerQuestion, decideApproval } from "@/lib/services/sessions/approvals";
import { getHeldDiff, listHeldFiles } from "@/lib/services/sessions/held-files";
import { getApproval, listApprovals } from "@/lib/services/sessions/inbox";

export const approvalRoutes = [
  route(
    "GET /v1/approvals",
    {
      summary: "The approvals that you can decide now",
      query: approvalsQuery,
      response: z.object({ approvals: z.array(openApprovalSchema), next_cursor: nextCursorSchema }),
    },
    ({ actor, query }) => listApprovals(actor, query),
  ),
  route(
    "GET /v1/approvals/:id",
    { summary: "One approval, and what became of it and its call", response: approvalSchema },
    ({ actor, params }) => getApproval(actor, params.id),
  ),
  route(
    "POST /v1/runs/:id/approvals/:approval",
    { summary: "Approve or deny a call", body: decisionBody, response: decisionResultSchema },
    ({ actor, params, body }) => decideApproval(actor, params.id, params.approval, body),
  ),
  route(
    "GET /v1/runs/:id/approvals/:approval/files",
    { summary: "List the files of a held change set", query: heldFilesQuery, response: heldFilesSchema },
    ({ actor, params, query }) => listHeldFiles(actor, params.id, params.approval, query),
  ),
  route(
    "GET /v1/runs/:id/approvals/:approval/diff",
    { summary: "Show how a held change set would change one file", query: diffQuery, response: fileDiffSchema },
    ({ actor, params, query }) => getHeldDiff(actor, params.id, params.approval, query.path),
  ),
  route(
    "POST /v1/runs/:id/clarifications/:question",
    { summary: "Answer a question", body: answerBody, response: answerResultSchema },
    ({ actor, params, body }) => answerQuestion(actor, params.id, params.question, body.response),
  ),
];
