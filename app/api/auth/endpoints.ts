import type * as z from "zod";
import { readJson } from "@/app/v1/read-body";
import { errorResponse } from "@/app/v1/responses";
import { notFound, parseInput } from "@/lib/protocol/errors";
import { acceptanceBody, setupBody, signInBody } from "@/lib/protocol/users";
import { acceptInvitation } from "@/lib/services/accounts/invitations";
import { requireSameOrigin } from "@/lib/services/accounts/same-origin";
import { createFirstAdmin } from "@/lib/services/accounts/setup";
import { finishSignOn, signIn, startSignOn } from "@/lib/services/accounts/sign-in";

type Endpoint = (request: Request) => Promise<Response>;

/** The origin is checked although no cookie is sent yet, so that another site cannot sign a visitor in as someone else. */
function signingIn<Body>(schema: z.ZodType<Body>, service: (body: Body) => Promise<Headers>): Endpoint {
  return async (request) => {
    requireSameOrigin(request);
    const headers = await service(parseInput(schema, await readJson(request)));
    return new Response(null, { status: 204, headers });
  };
}

/** All that someone who is not signed in can do. */
const ENDPOINTS: Record<string, Endpoint> = {
  "POST /api/auth/setup": signingIn(setupBody, createFirstAdmin),
  "POST /api/auth/accept-invitation": signingIn(acceptanceBody, acceptInvitation),
  "POST /api/auth/sign-in/email": signingIn(signInBody, signIn),
  "GET /api/auth/sso": (request) => startSignOn(new URL(request.url).searchParams.get("next")),
  "GET /api/auth/callback/sso": finishSignOn,
};

export async function handleAuth(request: Request): Promise<Response> {
  const endpoint = ENDPOINTS[`${request.method} ${new URL(request.url).pathname}`];
  return endpoint ? endpoint(request).catch(errorResponse) : errorResponse(notFound("route"));
}
