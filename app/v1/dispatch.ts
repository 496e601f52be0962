import { type Actor, idSchema } from "@/lib/protocol/common";
import { AppError, parseInput } from "@/lib/protocol/errors";
import { authenticate } from "@/lib/services/accounts/authenticate";
import { readJson } from "./read-body";
import { errorResponse, PRIVATE } from "./responses";
import type { Route } from "./route-definition";
import { ROUTES } from "./route-table";

const TABLE = ROUTES.map((route) => ({ route, pattern: route.path.split("/") }));

function findRoute(method: string, path: string): { route: Route; params: Record<string, string> } | undefined {
  const segments = path.split("/");
  for (const { route, pattern } of TABLE) {
    if (route.method !== method || pattern.length !== segments.length) continue;
    if (!pattern.every((part, at) => part.startsWith(":") || part === segments[at])) continue;
    const params = pattern.flatMap((part, at) =>
      part.startsWith(":") ? [[part.slice(1), segments[at]?.toLowerCase()]] : [],
    );
    if (params.every(([, value]) => idSchema.safeParse(value).success))
      return { route, params: Object.fromEntries(params) };
  }
  return undefined;
}

async function answer(request: Request): Promise<Response> {
  const url = new URL(request.url);
  const match = findRoute(request.method === "HEAD" ? "GET" : request.method, url.pathname);
  // Before the 404, so that a stranger cannot tell which routes exist.
  const actor = match?.route.open ? null : await authenticate(request);
  if (!match) throw new AppError("not_found", `There is nothing at ${request.method} ${url.pathname.slice(0, 200)}.`);

  const { route, params } = match;
  const result = await route.handle({
    actor: actor as Actor,
    params,
    request,
    query: route.query && parseInput(route.query, Object.fromEntries(url.searchParams)),
    body: route.body && parseInput(route.body, await readJson(request)),
  });
  if (result instanceof Response) return result;
  if (route.status === 204) return new Response(null, { status: 204 });
  return Response.json(result, { status: route.status ?? 200, headers: PRIVATE });
}

/** Answers any request under /v1. */
export async function handleApi(request: Request): Promise<Response> {
  try {
    const response = await answer(request);
    if (request.method !== "HEAD") return response;
    await response.body?.cancel();
    return new Response(null, response);
  } catch (cause) {
    return errorResponse(cause);
  }
}
