import * as z from "zod";
import { route } from "@/app/v1/route-definition";
import type { Actor } from "@/lib/protocol/common";
import { parseInput } from "@/lib/protocol/errors";
import { authenticate } from "@/lib/services/accounts/authenticate";
import { streamActivity, streamRun, streamSession, type Watcher } from "@/lib/services/sessions/streams";

const produces = "text/event-stream";
const eventId = z.coerce.number().int().min(0);
const query = z.object({ after: eventId.default(0).describe("The last event id seen; Last-Event-ID overrides it.") });

function watcher(actor: Actor, request: Request): Watcher {
  return { actor, reauthenticate: () => authenticate(request) };
}

/** The header wins, because EventSource reconnects to its first address with a newer id there. */
function resumeAfter(request: Request, after: number): number {
  const header = request.headers.get("last-event-id");
  return header
    ? parseInput(z.object({ "Last-Event-ID": eventId }), { "Last-Event-ID": header })["Last-Event-ID"]
    : after;
}

function eventStream(body: ReadableStream<Uint8Array>): Response {
  // The last two keep nginx and compressing proxies from holding text back.
  const headers = { "Content-Type": produces, "Cache-Control": "no-store, no-transform", "X-Accel-Buffering": "no" };
  return new Response(body, { headers });
}

export const streamRoutes = [
  route(
    "GET /v1/runs/:id/events",
    { summary: "A run's events; closes after its last", query, produces },
    async ({ actor, params, query, request }) =>
      eventStream(await streamRun(watcher(actor, request), params.id, resumeAfter(request, query.after))),
  ),
  route(
    "GET /v1/sessions/:id/events",
    { summary: "A session's events; stays open", query, produces },
    async ({ actor, params, query, request }) =>
      eventStream(await streamSession(watcher(actor, request), params.id, resumeAfter(request, query.after))),
  ),
  route(
    "GET /v1/activity",
    { summary: "Changes to your session lists, role and inbox count", produces },
    async ({ actor, request }) => eventStream(streamActivity(watcher(actor, request))),
  ),
];
