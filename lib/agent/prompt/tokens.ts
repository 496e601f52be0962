import type { HistoryItem, ModelRequest } from "@/lib/model/types";

// Tokenisers differ and none is at hand. Bytes track them better than characters do, and this errs on the high side.
const BYTES_PER_TOKEN = 3.5;
const TOKENS_PER_ITEM = 4;
const TOKENS_PER_IMAGE = 1500;

export const tokensInBytes = (bytes: number): number => Math.ceil(bytes / BYTES_PER_TOKEN);
export const textTokens = (text: string): number => tokensInBytes(Buffer.byteLength(text));

export function historyTokens(items: HistoryItem[]): number {
  let total = 0;
  for (const item of items) {
    total += TOKENS_PER_ITEM + textTokens(item.text);
    if (item.role !== "assistant") total += (item.images?.length ?? 0) * TOKENS_PER_IMAGE;
    else for (const call of item.calls) total += TOKENS_PER_ITEM + textTokens(JSON.stringify(call.arguments));
  }
  return total;
}

export function requestTokens({ system, tools, history }: ModelRequest): number {
  return textTokens(system) + textTokens(JSON.stringify(tools)) + historyTokens(history);
}

/** Keeps the start and the end of a text that is over `tokens`. */
export function clip(text: string, tokens: number): string {
  const over = textTokens(text) / Math.max(tokens, 1);
  if (over <= 1) return text;
  const half = Math.floor(text.length / over / 2);
  return `${text.slice(0, half)}\n[...]\n${text.slice(text.length - half)}`.toWellFormed();
}
