import type { HistoryItem, ModelRequest } from "@/lib/model/types";

// Tokenisers differ and none is at hand. Bytes track them better than characters do, and this errs on the high side.
const BYTES_PER_TOKEN = 3.5;
const TOKENS_PER_ITEM = 4;
const TOKENS_PER_IMAGE = 1500;

export const tokensInBytes = (bytes: number): number => Math.ceil(bytes / BYTES_PER_TOKEN);
export const textTokens = (text: string): number => tokensInBytes(Buffer.byteLength(text));

const counted = new WeakMap<object, number>();

/** A step counts its history several times, and a call's arguments may be megabytes. */
function jsonTokens(value: object): number {
  const tokens = counted.get(value) ?? textTokens(JSON.stringify(value));
  counted.set(value, tokens);
  return tokens;
}

export function historyTokens(items: HistoryItem[]): number {
  let total = 0;
  for (const item of items) {
    total += TOKENS_PER_ITEM + textTokens(item.text);
    if (item.role !== "assistant") total += (item.images?.length ?? 0) * TOKENS_PER_IMAGE;
    else for (const call of item.calls) total += TOKENS_PER_ITEM + jsonTokens(call.arguments);
  }
  return total;
}

export function requestTokens({ system, tools, history }: ModelRequest): number {
  return textTokens(system) + jsonTokens(tools) + historyTokens(history);
}

/** Keeps the start and the end of a text that is over `tokens`. */
export function clip(text: string, tokens: number): string {
  const over = textTokens(text) / Math.max(tokens, 1);
  if (over <= 1) return text;
  const half = Math.floor(text.length / over / 2);
  return `${text.slice(0, half)}\n[...]\n${text.slice(text.length - half)}`.toWellFormed();
}
