import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { finished } from "node:stream/promises";
import { getRequestListener, type HttpBindings } from "@hono/node-server";
import { messageOf } from "@/lib/base/plain-error";
import { type ErrorBody, STATUS_OF_CODE } from "@/lib/protocol/errors";

/** How long an answer waits for the rest of a body that it had no use for. The same as nginx's `lingering_time`. */
const LINGER_MS = 30_000;

export type Listener = (incoming: IncomingMessage, outgoing: ServerResponse) => Promise<void>;
type Handler = (request: Request) => Promise<Response>;

/** Serves a handler of web requests from Node's HTTP server. */
export function apiListener(handle: Handler): Listener {
  const listener = getRequestListener(
    (request, bindings) =>
      request.method === "GET" || request.method === "HEAD" || request.method === "TRACE"
        ? handle(request)
        : handleWithBody(handle, request, bindings as HttpBindings),
    {
      overrideGlobalObjects: false,
      // Its own clean-up hangs up on a client that is still sending, which then never reads the refusal.
      autoCleanupIncoming: false,
      // For the health checks of load balancers, which may send no Host.
      hostname: "localhost",
      errorHandler: refuseAddress,
    },
  );
  return async (incoming, outgoing) => {
    // A pipelined response is not told that its client has gone, so it must hold nothing until its turn.
    if (!outgoing.socket) await once(outgoing, "socket");
    await listener(incoming, outgoing);
  };
}

async function handleWithBody(
  handle: Handler,
  { url, method, headers }: Request,
  { incoming, outgoing }: HttpBindings,
): Promise<Response> {
  // Unlike the adapter's own stream, this fails when the client leaves, so that half a body never passes for a whole.
  const chunks = incoming.iterator({ destroyOnReturn: false });
  const body = new ReadableStream<Uint8Array>(
    {
      async pull(controller) {
        const { done, value } = await chunks.next();
        if (done) controller.close();
        else controller.enqueue(value);
      },
    },
    { highWaterMark: 0 },
  );
  const init = { method, headers, body, duplex: "half" };
  const response = await handle(new Request(url, init));
  if (incoming.readableEnded) return response;

  // The rest is read and dropped, since many clients read nothing until they have sent everything.
  void chunks.return?.().then(() => incoming.resume());
  // Where the connection closes with the answer, that must come first.
  if (!outgoing.shouldKeepAlive) await finished(incoming, { signal: AbortSignal.timeout(LINGER_MS) }).catch(() => {});
  return response;
}

/** The adapter could make no URL of the request's Host and path. */
function refuseAddress(cause: unknown): Response {
  const error: ErrorBody = { code: "not_found", message: `There is nothing at that address. ${messageOf(cause)}.` };
  return Response.json({ error }, { status: STATUS_OF_CODE[error.code] });
}
