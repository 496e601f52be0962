import type { RouteTypes } from "@/app/v1/route-table";
import { AppError, errorSchema, isAppError, type Problem, problemsOf } from "@/lib/protocol/errors";

type Signature = keyof RouteTypes;

/** The routes that answer JSON or nothing. Downloads and streams are reached through `urlOf`. */
export type JsonSignature = { [S in Signature]: AnswerOf<S> extends Response ? never : S }[Signature];

export type BodyOf<S extends Signature> = RouteTypes[S]["body"];
export type QueryOf<S extends Signature> = RouteTypes[S]["query"];
export type AnswerOf<S extends Signature> = RouteTypes[S]["answer"];

/** Refused if the route has no such part, optional if nothing in it is required, and otherwise required. */
type Part<Name extends string, Value> = [Value] extends [never]
  ? { [N in Name]?: never }
  : [keyof Value] extends [never]
    ? { [N in Name]?: never }
    : Partial<Value> extends Value
      ? { [N in Name]?: Value }
      : { [N in Name]: Value };

type UrlParts<S extends Signature> = Part<"params", RouteTypes[S]["params"]> & Part<"query", QueryOf<S>>;

/** A route that takes a body needs one, even if it is empty. */
export type RequestOf<S extends Signature> = UrlParts<S> &
  ([BodyOf<S>] extends [never] ? { body?: never } : { body: BodyOf<S> }) &
  Pick<AnyRequest, "headers" | "form">;

type OptionalIfEmpty<Parts> = Record<never, never> extends Parts ? [parts?: Parts] : [parts: Parts];

interface AnyRequest {
  params?: object;
  query?: object;
  body?: unknown;
  /** For a route that takes an upload. */
  form?: FormData;
  headers?: Record<string, string>;
}

export function unreachable(): AppError {
  return new AppError("unavailable", "The server cannot be reached. Check your connection and try again.");
}

/** False after a failure that leaves open whether the request was carried out, such as a lost response. */
export function wasRefused(error: unknown): boolean {
  return isAppError(error) && error.code !== "unavailable" && error.code !== "internal_error";
}

/** Whether a refusal's details have this field, which tells one kind of conflict from another. */
export function hasDetail(error: unknown, name: string): boolean {
  return isAppError(error) && error.details instanceof Object && name in error.details;
}

/** The error in a refusal's body, or a stand-in when a proxy answered instead of the server. */
export function refusal(status: number, body: unknown): AppError {
  const { data } = errorSchema.safeParse((body as { error?: unknown } | null)?.error);
  if (data) return new AppError(data.code, data.message, data.details);
  return new AppError("unavailable", `The server answered with status ${status}. Try again in a moment.`);
}

function resolve(signature: string, { params = {}, query = {} }: AnyRequest): { method: string; url: string } {
  const [method = "", pattern = ""] = signature.split(" ");
  const values = new Map(Object.entries(params));
  const path = pattern.replace(/:(\w+)/g, (_, name) => encodeURIComponent(values.get(name)));
  const search = String(new URLSearchParams(Object.entries(query).filter(([, value]) => value !== undefined)));
  return { method, url: search ? `${path}?${search}` : path };
}

/** The address of a route, for a link, a frame or a stream. */
export function urlOf<S extends Signature & `GET ${string}`>(
  signature: S,
  ...parts: OptionalIfEmpty<UrlParts<S>>
): string;
export function urlOf(signature: string, parts: AnyRequest = {}): string {
  return resolve(signature, parts).url;
}

/** Calls a /v1 route as the person signed in. Every failure is an AppError with a message fit to show. */
export function api<S extends JsonSignature>(
  signature: S,
  ...request: OptionalIfEmpty<RequestOf<S>>
): Promise<AnswerOf<S>>;
export function api<S extends JsonSignature>(signature: S, request: RequestOf<S>): Promise<AnswerOf<S>>;
export function api(signature: string, request: AnyRequest = {}): Promise<unknown> {
  const { method, url } = resolve(signature, request);
  return fetchJson(method, url, request);
}

/** Untyped, for the sign-in endpoints, which are not in the route table. Pages otherwise use `api`. */
export async function fetchJson(
  method: string,
  url: string,
  { body, form, headers }: Pick<AnyRequest, "body" | "form" | "headers">,
): Promise<unknown> {
  const response = await fetch(url, {
    method,
    headers: body === undefined ? headers : { "Content-Type": "application/json", ...headers },
    body: body === undefined ? form : JSON.stringify(body),
  }).catch(() => {
    throw unreachable();
  });
  if (!response.ok) throw refusal(response.status, await response.json().catch(() => null));
  if (response.status === 204) return undefined;
  return response.json().catch(() => {
    throw unreachable();
  });
}

/** `within` is the rest of a path that goes on inside the field, to an entry of a list or a named value. */
export function describeProblem(label: string, within: string[], message: string): string {
  const name = [label, ...within.map((part) => (/^\d+$/.test(part) ? `entry ${Number(part) + 1}` : part))].join(", ");
  const text = name ? `${name}: ${message}` : message;
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.?]$/.test(text) ? "" : ".");
}

/** Away from its field a problem has no label, so its key is put in words. */
export function describeProblems(problems: Problem[]): string {
  const sentences = problems.slice(0, 5).map(({ path, message }) => {
    const [key = "", ...within] = path.split(".");
    return describeProblem(key.replace(/_id$/, "").replaceAll("_", " "), within, message);
  });
  return sentences.join(" ");
}

export function messageOf(error: unknown): string {
  return describeProblems(problemsOf(error)) || (error instanceof Error ? error.message : "Something went wrong.");
}
