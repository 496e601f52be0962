import { createHash } from "node:crypto";
import { isObject } from "./json";
import type { ModelEndpoint } from "./types";

/** Names the model that made a piece of state. Signatures and sealed reasoning mean nothing to any other. */
export function originOf({ api, baseUrl, name }: ModelEndpoint): string {
  return createHash("sha256").update(`${api} ${baseUrl} ${name}`).digest("base64url").slice(0, 16);
}

/** The form in which state is stored, or `undefined` where there is nothing to keep. */
export function stateFrom(origin: string, fields: object): unknown {
  return Object.values(fields).some((value) => value !== undefined) ? { origin, fields } : undefined;
}

/** The stored fields if this origin made them, and otherwise none. */
export function stateFor(origin: string, stored: unknown): Record<string, unknown> {
  return isObject(stored) && stored.origin === origin && isObject(stored.fields) ? stored.fields : {};
}
