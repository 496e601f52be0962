import * as z from "zod";
import { keyOf, route } from "@/app/v1/route-definition";
import { idSchema } from "@/lib/protocol/common";
import { pullRequestBody } from "@/lib/protocol/outgoing";
import { inputBody, newRunBody, runSchema, runStartedSchema } from "@/lib/protocol/sessions";
import { requestPullRequest } from "@/lib/services/sessions/pull-requests";
import { getRun, requestStop, startRun, steerRun } from "@/lib/services/sessions/runs";

export const runRoutes = [
  route(
    "POST /v1/sessions/:id/runs",
    {
      summary: "Send a message and start a run; honours Idempotency-Key",
      body: newRunBody,
      response: runSchema,
      status: 201,
    },
    ({ actor, params, body, request }) => startRun(actor, params.id, body, keyOf(request)),
  ),
  route(
    "POST /v1/sessions/:id/pull-request",
    {
      summary: "Start a run that asks to push the session's commits and open a pull request",
      body: pullRequestBody,
      response: runStartedSchema,
      status: 201,
    },
    ({ actor, params, body }) => requestPullRequest(actor, params.id, body),
  ),
  route("GET /v1/runs/:id", { summary: "A run's status and usage", response: runSchema }, ({ actor, params }) =>
    getRun(actor, params.id),
  ),
  route(
    "POST /v1/runs/:id/stop",
    { summary: "Stop a run", response: z.object({ id: idSchema, status: z.literal("stop_requested") }) },
    ({ actor, params }) => requestStop(actor, params.id),
  ),
  route(
    "POST /v1/runs/:id/input",
    {
      summary: "Steer a live run; honours Idempotency-Key",
      body: inputBody,
      response: z.object({ id: idSchema, accepted: z.literal(true) }),
    },
    ({ actor, params, body, request }) => steerRun(actor, params.id, body.input, keyOf(request)),
  ),
];
