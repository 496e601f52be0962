import * as z from "zod";
import { keyOf, route } from "@/app/v1/route-definition";
import { nextCursorSchema } from "@/lib/protocol/common";
import {
  forkBody,
  newSessionBody,
  retryBody,
  runStartedSchema,
  sessionChangesBody,
  sessionDetailSchema,
  sessionSchema,
  sessionsQuery,
  undoBody,
} from "@/lib/protocol/sessions";
import { forkSession } from "@/lib/services/sessions/forks";
import {
  createSession,
  deleteSession,
  editSession,
  getSessionDetail,
  listSessions,
} from "@/lib/services/sessions/sessions";
import { compactSession, retryTurn, undoTurn } from "@/lib/services/sessions/turns";

export const sessionRoutes = [
  route(
    "POST /v1/sessions",
    { summary: "Create a session", body: newSessionBody, response: sessionSchema, status: 201 },
    ({ actor, body }) => createSession(actor, body),
  ),
  route(
    "GET /v1/sessions",
    {
      summary: "List or search your sessions, newest first",
      query: sessionsQuery,
      response: z.object({ sessions: z.array(sessionSchema), next_cursor: nextCursorSchema }),
    },
    ({ actor, query }) => listSessions(actor, query),
  ),
  route(
    "GET /v1/sessions/:id",
    { summary: "A session with its messages", response: sessionDetailSchema },
    ({ actor, params }) => getSessionDetail(actor, params.id),
  ),
  route(
    "PATCH /v1/sessions/:id",
    {
      summary: "Rename or share a session, or change its mode or model",
      body: sessionChangesBody,
      response: sessionSchema,
    },
    ({ actor, params, body }) => editSession(actor, params.id, body),
  ),
  route(
    "DELETE /v1/sessions/:id",
    { summary: "Stop a session's run and delete its messages and files", status: 204 },
    ({ actor, params }) => deleteSession(actor, params.id),
  ),
  route(
    "POST /v1/sessions/:id/fork",
    {
      summary: "Make your own session from a turn of one that you can read; honours Idempotency-Key",
      body: forkBody,
      response: sessionSchema,
      status: 201,
    },
    ({ actor, params, body, request }) => forkSession(actor, params.id, body, keyOf(request)),
  ),
  route(
    "POST /v1/sessions/:id/retry",
    { summary: "Take back the last turn and run it again", body: retryBody, response: runStartedSchema, status: 202 },
    ({ actor, params, body }) => retryTurn(actor, params.id, body),
  ),
  route(
    "POST /v1/sessions/:id/undo",
    { summary: "Take back the last turn", body: undoBody, response: z.object({ removed_messages: z.number() }) },
    ({ actor, params, body }) => undoTurn(actor, params.id, body),
  ),
  route(
    "POST /v1/sessions/:id/compact",
    { summary: "Summarise older turns now", response: runStartedSchema, status: 202 },
    ({ actor, params }) => compactSession(actor, params.id),
  ),
];
