import { parse } from "graphql/language/parser.js";
import { type Node, type ParseError, parseTree } from "jsonc-parser";
import type { RequestArguments } from "@/lib/protocol/outgoing";

const READING_METHODS = ["GET", "HEAD", "OPTIONS"];
const GRAPHQL_PATH = /\/(graphql|gql)(\.json|\/v\d+)?\/?$/i;
const GRAPHQL_FIELDS = ["query", "variables", "operationName"];
const MAX_TOKENS = 20_000;

/** A request that only reads. A POST counts only when sent as `contentType`, so that no server reads it another way. */
export interface Read {
  contentType?: string;
}

/** Null for a write, which is all that is not known to be a read. */
export function readOf({ method, body, body_bytes, overrides, upgrade }: RequestArguments, url: URL): Read | null {
  if (overrides?.length || upgrade) return null;
  const isGraphql = GRAPHQL_PATH.test(url.pathname);
  if (READING_METHODS.includes(method)) {
    if (!isGraphql) return {};
    const bodyIsSafe = body ? graphqlRead(body) !== null && body_bytes === undefined : !body_bytes;
    return bodyIsSafe && url.searchParams.getAll("query").every(holdsOnlyQueries) ? {} : null;
  }
  if (method !== "POST" || url.search) return null;
  if (isGraphql) return body && body_bytes === undefined ? graphqlRead(body) : null;
  const service = /\/(git-upload-pack|git-receive-pack)$/.exec(url.pathname)?.[1];
  // Before a large request, git sends an empty one to see whether it must log in.
  const isProbe = body === "0000" && body_bytes === undefined;
  const isFetch = service === "git-upload-pack" && (body == null || /^[\da-f]{4}(want |command=)/.test(body));
  return service && (isProbe || isFetch) ? { contentType: `application/x-${service}-request` } : null;
}

function graphqlRead(body: string): Read | null {
  try {
    const documents = documentsIn(body);
    if (!documents) return holdsOnlyQueries(body) ? { contentType: "application/graphql" } : null;
    return documents.length > 0 && documents.every(holdsOnlyQueries) ? { contentType: "application/json" } : null;
  } catch {
    // Nested too deeply to read.
    return null;
  }
}

/** Every `query`, also a repeated one, since servers differ on which they take. Null when the body is not JSON. */
function documentsIn(body: string): string[] | null {
  const errors: ParseError[] = [];
  const root = parseTree(body, errors, { disallowComments: true });
  if (!root || errors.length > 0) return null;
  const documents: string[] = [];
  for (const operation of root.type === "array" ? (root.children ?? []) : [root]) {
    const fields = operation.type === "object" ? (operation.children ?? []).map(({ children = [] }) => children) : [];
    const queries = fields.filter(([name]) => name?.value === "query").map(([, value]) => String(value?.value));
    if (queries.length === 0 || !fields.every(isKnownField)) return [];
    documents.push(...queries);
  }
  return documents;
}

/** Any other field could name a stored operation, which may be a mutation. Apollo's client names itself in each request. */
function isKnownField([name, value]: Node[]): boolean {
  if (name?.value !== "extensions") return GRAPHQL_FIELDS.includes(name?.value);
  const names = value?.type === "object" && value.children?.map(({ children }) => children?.[0]?.value);
  return names ? names.every((one) => one === "clientLibrary") : value?.type === "null";
}

function holdsOnlyQueries(document: string): boolean {
  try {
    return parse(document, { noLocation: true, maxTokens: MAX_TOKENS }).definitions.every((definition) =>
      "operation" in definition ? definition.operation === "query" : definition.kind === "FragmentDefinition",
    );
  } catch {
    return false;
  }
}
