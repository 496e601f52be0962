import type { z } from "zod";
import type { Actor } from "@/lib/protocol/common";

type Method = "GET" | "POST" | "PATCH" | "PUT" | "DELETE";

type ParamNames<Path> = Path extends `${string}:${infer Name}/${infer Rest}`
  ? Name | ParamNames<Rest>
  : Path extends `${string}:${infer Name}`
    ? Name
    : never;

interface Description<Body, Query, Answer> {
  summary: string;
  body?: z.ZodType<Body>;
  query?: z.ZodType<Query>;
  /** The media type of a body that the handler reads itself. */
  consumes?: string;
  /** The schema of a JSON answer. */
  response?: z.ZodType<Answer>;
  /** The media type of an answer that the handler builds itself. */
  produces?: string;
  /** 200 unless given. */
  status?: 201 | 202 | 204;
  /** Needs no login. Its handler must not use `actor`. */
  open?: true;
}

interface Call<Params extends string, Body, Query> {
  actor: Actor;
  /** Each is a well-formed UUID: any other path is a 404 before the handler runs. */
  params: Record<Params, string>;
  body: Body;
  query: Query;
  request: Request;
}

export interface Route extends Description<unknown, unknown, unknown> {
  method: Method;
  path: string;
  handle(call: Call<string, unknown, unknown>): unknown;
}

/** One description both validates a request and documents it in /v1/openapi.json. */
export function route<Signature extends `${Method} /v1/${string}`, Body, Query, Answer = void>(
  signature: Signature,
  description: Description<Body, Query, Answer>,
  handle: (call: Call<ParamNames<Signature>, Body, Query>) => Promise<NoInfer<Answer> | Response>,
): Route {
  const [method, path] = signature.split(" ") as [Method, string];
  return { ...description, method, path, handle };
}
