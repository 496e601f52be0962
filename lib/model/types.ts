import type { CallArguments, Effort, Usage } from "@/lib/protocol/common";
import type { ModelApi, Price } from "@/lib/protocol/models";

export interface ModelServer {
  baseUrl: string;
  apiKey: string | null;
  api: ModelApi;
  /** The tour, which is answered in this process. */
  scripted?: boolean;
}

export interface ModelEndpoint extends ModelServer {
  /** What clients call the model. */
  id: string;
  /** What its server calls it. */
  name: string;
  provider: string;
  contextWindow: number;
  /** Null leaves it to the server. */
  maxOutputTokens: number | null;
  /** The provider's own limit on silence, if it has one. */
  stallSeconds: number | null;
  seesImages: boolean;
  price: Price | null;
}

export interface ModelImage {
  mediaType: string;
  base64: string;
}

export interface ModelCall {
  /** A fresh UUID. Providers' own ids may be empty or repeated. */
  id: string;
  name: string;
  arguments: CallArguments;
  /** Why the arguments were replaced by `{}`. Such a call must not run. */
  problem?: string;
  providerState?: unknown;
}

export interface UserItem {
  role: "user";
  text: string;
  images?: ModelImage[];
}

export interface AssistantItem {
  role: "assistant";
  text: string;
  calls: ModelCall[];
  providerState?: unknown;
}

export interface ToolItem {
  role: "tool";
  callId: string;
  text: string;
  images?: ModelImage[];
}

export type HistoryItem = UserItem | AssistantItem | ToolItem;

export interface ModelTool {
  name: string;
  description: string;
  parameters: Record<string, unknown>;
}

export interface ModelRequest {
  system: string;
  history: HistoryItem[];
  tools: ModelTool[];
  effort: Effort | null;
  /** Names a conversation that will go on, whose prompt is worth caching. */
  cacheKey?: string;
}

export interface ModelReply {
  text: string;
  reasoning: string;
  calls: ModelCall[];
  /** To be stored with the message and handed back in the history. It may hold reasoning, so no client sees it. */
  providerState?: unknown;
  usage: Usage | null;
  /** The model ran into its limit on output. */
  truncated: boolean;
  /** The limit of our own at which it was cut, in words. Its calls are dropped. */
  cutAt?: string;
}

export type DeltaKind = "text" | "reasoning";
export type DeltaListener = (kind: DeltaKind, text: string) => void;
