import { handleApi } from "@/app/v1/dispatch";
import { LENGTH_HEADER } from "@/lib/protocol/common";

export const dynamic = "force-dynamic";

/** How long an answer waits for the rest of a body that it had no use for. The same as nginx's `lingering_time`. */
const LINGER_MS = 30_000;

async function handle(request: Request): Promise<Response> {
  const response = await handleApi(request);
  const length = response.headers.get("content-length");
  if (length) response.headers.set(LENGTH_HEADER, length);
  await dropUnreadBody(request);
  releaseIfClientLeaves(request, response);
  return response;
}

/** Many clients read nothing until they have sent everything, so an early refusal reaches them only if we read on. */
async function dropUnreadBody({ body, headers }: Request): Promise<void> {
  if (!body) return;
  const closes = headers.get("connection") === "close";
  const signal = closes ? AbortSignal.timeout(LINGER_MS) : undefined;
  const dropped = body.pipeTo(new WritableStream(), { signal, preventCancel: true }).catch(() => {});
  // Where the connection ends with the answer, the body must go first.
  if (closes) await dropped;
}

/** Next cancels a body only once it has begun to send it. Before that, its file or subscription would stay open. */
function releaseIfClientLeaves({ signal }: Request, { body }: Response): void {
  const release = (): void => {
    if (body && !body.locked) void body.cancel().catch(() => {});
  };
  if (signal.aborted) release();
  else signal.addEventListener("abort", release, { once: true });
}

export const GET = handle;
export const HEAD = handle;
export const POST = handle;
export const PUT = handle;
export const PATCH = handle;
export const DELETE = handle;
export const OPTIONS = handle;
