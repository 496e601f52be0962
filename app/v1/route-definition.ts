import type * as z from "zod";
import type { Actor } from "@/lib/protocol/common";

type Method = "GET" | "POST" | "PATCH" | "PUT" | "DELETE";

type ParamNames<Path> = Path extends `${string}:${infer Name}/${infer Rest}`
  ? Name | ParamNames<Rest>
  : Path extends `${string}:${infer Name}`
    ? Name
    : never;

interface Description<Body, Query, Answer, BodyInput = unknown, QueryInput = unknown> {
  summary: string;
  body?: z.ZodType<Body, BodyInput>;
  query?: z.ZodType<Query, QueryInput>;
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

/** A JSON answer that has no schema, but whose type pages still need. */
interface JsonResponse<Value> extends Response {
  json(): Promise<Value>;
  isTyped: true;
}

export function typedJson<Value>(value: Value): JsonResponse<Value> {
  return Object.assign(Response.json(value), { isTyped: true as const });
}

interface TypedRoute<Signature, Types> extends Route {
  signature: Signature;
  /** Never set: it only carries types to `RouteTypes`. */
  types?: Types;
}

/** One description validates a request, documents it in /v1/openapi.json, and types the pages' calls to it. */
export function route<
  Signature extends `${Method} /v1/${string}`,
  Body,
  Query,
  BodyInput = never,
  QueryInput = never,
  Answer = void,
  Result extends Answer | Response = Answer,
>(
  signature: Signature,
  description: Description<Body, Query, Answer, BodyInput, QueryInput>,
  handle: (call: Call<ParamNames<Signature>, Body, Query>) => Promise<Result>,
): NoInfer<
  TypedRoute<
    Signature,
    {
      params: { [Name in ParamNames<Signature>]: string };
      body: BodyInput;
      /** Optional where the schema has a default, and typed as parsed: a number, not the text that is sent. */
      query: { [Name in keyof QueryInput]: Query[Name & keyof Query] };
      answer: Result extends JsonResponse<infer Value> ? Value : Result extends Response ? Response : Answer;
    }
  >
> {
  const [method, path] = signature.split(" ") as [Method, string];
  return { ...description, signature, method, path, handle };
}

export const keyOf = (request: Request): string | undefined => request.headers.get("idempotency-key") || undefined;
