import { AppError, errorSchema } from "@/lib/protocol/errors";

export function unreachable(): AppError {
  return new AppError("unavailable", "The server cannot be reached. Check your connection and try again.");
}

/** The error in a refusal's body, or a stand-in when a proxy answered instead of the server. */
export function refusal(status: number, body: unknown): AppError {
  const { data } = errorSchema.safeParse((body as { error?: unknown } | null)?.error);
  if (data) return new AppError(data.code, data.message, data.details);
  return new AppError("unavailable", `The server answered with status ${status}. Try again in a moment.`);
}

/** Calls a /v1 route as the person signed in. Every failure is an AppError with a message fit to show. */
export async function api<T = void>(
  method: "GET" | "POST" | "PATCH" | "PUT" | "DELETE",
  path: string,
  body?: unknown,
  headers?: Record<string, string>,
): Promise<T> {
  const response = await fetch(path, {
    method,
    headers: body === undefined ? headers : { "Content-Type": "application/json", ...headers },
    body: body === undefined ? undefined : JSON.stringify(body),
  }).catch(() => {
    throw unreachable();
  });
  if (!response.ok) throw refusal(response.status, await response.json().catch(() => null));
  return response.status === 204 ? (undefined as T) : response.json();
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : "Something went wrong.";
}
