import { readBytes } from "@/app/v1/read-body";
import { route } from "@/app/v1/route-definition";
import { pageQuery } from "@/lib/protocol/common";
import {
  firingListSchema,
  firingSchema,
  newScheduleBody,
  SCHEDULE_LIMITS,
  scheduleChangesBody,
  scheduleListSchema,
  scheduleSchema,
  timesSchema,
  timingQuery,
  triggerSchema,
} from "@/lib/protocol/schedules";
import {
  changeSchedule,
  createSchedule,
  getSchedule,
  listFirings,
  listSchedules,
  previewTimes,
  removeSchedule,
  runScheduleNow,
} from "@/lib/services/schedules/schedules";
import { pullTrigger, removeTrigger, rotateTrigger } from "@/lib/services/schedules/triggers";

export const scheduleRoutes = [
  route(
    "GET /v1/schedules",
    { summary: "List your schedules", query: pageQuery, response: scheduleListSchema },
    ({ actor, query }) => listSchedules(actor, query),
  ),
  route(
    "POST /v1/schedules",
    { summary: "Add a schedule", body: newScheduleBody, response: scheduleSchema, status: 201 },
    ({ actor, body }) => createSchedule(actor, body),
  ),
  route(
    "GET /v1/schedules/times",
    { summary: "Put an expression in words, with its next times", query: timingQuery, response: timesSchema },
    async ({ query }) => previewTimes(query),
  ),
  route("GET /v1/schedules/:id", { summary: "Read a schedule", response: scheduleSchema }, ({ actor, params }) =>
    getSchedule(actor, params.id),
  ),
  route(
    "PATCH /v1/schedules/:id",
    { summary: "Change a schedule", body: scheduleChangesBody, response: scheduleSchema },
    ({ actor, params, body }) => changeSchedule(actor, params.id, body),
  ),
  route(
    "DELETE /v1/schedules/:id",
    { summary: "Remove a schedule and its history", status: 204 },
    ({ actor, params }) => removeSchedule(actor, params.id),
  ),
  route(
    "POST /v1/schedules/:id/run",
    { summary: "Run a schedule now", response: firingSchema, status: 201 },
    ({ actor, params }) => runScheduleNow(actor, params.id),
  ),
  route(
    "GET /v1/schedules/:id/history",
    { summary: "List a schedule's firings, newest first", query: pageQuery, response: firingListSchema },
    ({ actor, params, query }) => listFirings(actor, params.id, query),
  ),
  route(
    "POST /v1/schedules/:id/trigger",
    { summary: "Give a schedule a new trigger address", response: triggerSchema, status: 201 },
    ({ actor, params }) => rotateTrigger(actor, params.id),
  ),
  route(
    "DELETE /v1/schedules/:id/trigger",
    { summary: "Take away a trigger address", status: 204 },
    ({ actor, params }) => removeTrigger(actor, params.id),
  ),
  route(
    "POST /v1/triggers/:secret",
    {
      summary: "Run a schedule, with the body as a file",
      consumes: "*/*",
      response: firingSchema,
      status: 202,
      open: true,
    },
    ({ params, request }) =>
      pullTrigger(params.secret, {
        contentType: request.headers.get("content-type"),
        key: request.headers.get("idempotency-key") ?? undefined,
        read: () => readBytes(request, SCHEDULE_LIMITS.triggerBytes, "A trigger's body"),
      }),
  ),
];
