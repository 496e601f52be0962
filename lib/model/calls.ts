import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { CallArguments } from "@/lib/protocol/common";
import { isObject, parseJson } from "./json";
import { stateFrom } from "./provider-state";
import type { ModelCall } from "./types";

/** A call as its provider wrote it. */
export interface WrittenCall {
  id: string;
  name: string;
  arguments: string;
  /** Gemini's thought signature. */
  extraContent?: unknown;
}

const CUT_OFF =
  "The arguments were cut off by the limit on output, so the call was not run. Do the work in smaller calls.";
const ID_TAKEN = "An earlier call of this reply had the same id. If this one is still needed, make it again.";

export function finishCalls(written: WrittenCall[], truncated: boolean, origin: string): ModelCall[] {
  return withoutEchoes(written).map((call) => ({
    id: randomUUID(),
    name: call.name,
    ...readArguments(call.arguments, truncated && call === written.at(-1)),
    providerState: stateFrom(origin, { id: call.id || undefined, extra_content: call.extraContent }),
  }));
}

/**
 * For the protocols in which an id is all that ties a result to its call. A second use with other arguments may be a
 * correction or another call, so it does not run, and the model is told.
 */
export function finishCallsOncePerId(written: WrittenCall[], truncated: boolean, origin: string): ModelCall[] {
  const ids = withoutEchoes(written).map(({ id }) => id);
  const taken = new Set<string | undefined>();
  return finishCalls(written, truncated, origin).map((call, place) => {
    if (call.problem || !ids[place]) return call;
    if (taken.has(ids[place])) return { ...call, problem: ID_TAKEN };
    taken.add(ids[place]);
    return call;
  });
}

/**
 * A server may send a call again under its id, bare or whole, and it must not run twice. Other arguments make another
 * call, since some Chat Completions servers give every call the same id.
 */
function withoutEchoes(written: WrittenCall[]): WrittenCall[] {
  const nameOf = ({ id, name }: WrittenCall): string => JSON.stringify([id, name]);
  const withArguments = new Set(written.filter((call) => call.arguments.trim()).map(nameOf));
  const seen = new Map<string, WrittenCall[]>();
  // Arguments may be megabytes, so they are parsed only when an id comes again.
  const meanings = new Map<WrittenCall, unknown>();
  const meaningOf = (call: WrittenCall): unknown => {
    if (!meanings.has(call)) meanings.set(call, parseArguments(call.arguments) ?? call.arguments);
    return meanings.get(call);
  };
  return written.filter((call) => {
    if (!call.id) return true;
    if (!call.arguments.trim() && withArguments.has(nameOf(call))) return false;
    const earlier = seen.get(nameOf(call)) ?? [];
    if (earlier.some((other) => isDeepStrictEqual(meaningOf(other), meaningOf(call)))) return false;
    seen.set(nameOf(call), [...earlier, call]);
    return true;
  });
}

function readArguments(text: string, mayBeCut: boolean): { arguments: CallArguments; problem?: string } {
  const value = parseArguments(text);
  if (isObject(value) && (!mayBeCut || Object.keys(value).length > 0)) return { arguments: value };
  const start = text.slice(0, 200).toWellFormed();
  const problem = mayBeCut ? CUT_OFF : `The arguments are not a valid JSON object, so the call was not run: ${start}`;
  return { arguments: {}, problem };
}

function parseArguments(text: string): unknown {
  // Claude behind a gateway sends "" for no arguments, and LiteLLM a stray "{}" before the real ones.
  const meant = text.trim().replace(/^(?:\{\}\s*)+/, "");
  if (meant === "" || meant === "null") return {};
  const value = parseJson(meant);
  // Some small models encode the object twice.
  return typeof value === "string" ? parseJson(value) : value;
}

/** Arguments should be JSON text, but some servers send the object itself. */
export function argumentsText(given: unknown): string {
  if (given === undefined || given === null) return "";
  return typeof given === "string" ? given : JSON.stringify(given);
}
