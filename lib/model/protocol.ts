import type OpenAI from "openai";
import type { Effort, Usage } from "@/lib/protocol/common";
import type { Exchange } from "./history";
import type { ReplyText } from "./reply-text";
import type { ModelEndpoint, ModelReply, ModelTool } from "./types";
import type { Workaround } from "./workarounds";

/** A request that is ready to be written in either protocol. */
export interface Prompt {
  endpoint: ModelEndpoint;
  system: string;
  exchanges: Exchange[];
  tools: ModelTool[];
  effort: Effort | null;
  workarounds: ReadonlySet<Workaround>;
}

/** Reads one attempt's stream. Text and reasoning go to the `ReplyText` that it was made with. */
export interface StreamReader {
  /** Takes one event's data, and says whether it was the last. */
  read(event: Record<string, unknown>): boolean;
  /** Takes the body of a server that answered all at once. */
  readWhole(body: Record<string, unknown>): void;
  /** Null if the answer never finished. `marked` is whether the stream ended with `[DONE]`. */
  result(marked: boolean): Omit<ModelReply, "text" | "reasoning"> | null;
}

export interface Protocol {
  body(prompt: Prompt): object;
  send(client: OpenAI, prompt: Prompt, signal: AbortSignal): Promise<Response>;
  Reader: new (text: ReplyText, origin: string) => StreamReader;
}

/** Null where the server counted nothing, which some report as zeros. */
export function usageOf(input: unknown, output: unknown): Usage | null {
  const [input_tokens, output_tokens] = [count(input), count(output)];
  const total_tokens = input_tokens + output_tokens;
  return total_tokens > 0 ? { input_tokens, output_tokens, total_tokens } : null;
}

function count(value: unknown): number {
  return typeof value === "number" && value > 0 ? Math.round(value) : 0;
}
