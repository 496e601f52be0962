import type {
  ContentBlock,
  Message,
  RawContentBlockDelta,
  RawMessageStreamEvent,
} from "@anthropic-ai/sdk/resources/messages";
import { argumentsText, finishCallsOncePerId, type WrittenCall } from "@/lib/model/calls";
import { CONTENT_FILTER, Complaint } from "@/lib/model/failures";
import { count, reportedUsage, type StreamReader } from "@/lib/model/protocol";
import { stateFrom } from "@/lib/model/provider-state";
import type { ReplyText } from "@/lib/model/reply-text";
import { type AnthropicState, isThinking, type KeptBlock } from "./state";

type Draft = Exclude<KeptBlock, { type: "tool_use" }> | ({ type: "tool_use" } & WrittenCall);

const COUNTS = ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "output_tokens"] as const;
type Counts = Partial<Record<(typeof COUNTS)[number], number | null>>;

export class AnthropicReader implements StreamReader {
  readonly #text: ReplyText;
  readonly #origin: string;
  readonly #blocks: Draft[] = [];
  readonly #byIndex = new Map<number, Draft>();
  readonly #counts: Counts = {};
  #stopReason: Message["stop_reason"] = null;

  constructor(text: ReplyText, origin: string) {
    this.#text = text;
    this.#origin = origin;
  }

  read(data: object): boolean {
    const event = data as RawMessageStreamEvent;
    if (event.type === "message_start") this.#note(null, event.message.usage);
    if (event.type === "content_block_start") this.#open(event.index, event.content_block);
    if (event.type === "content_block_delta") this.#extend(this.#byIndex.get(event.index), event.delta);
    if (event.type === "message_delta") this.#note(event.delta.stop_reason, event.usage);
    return event.type === "message_stop";
  }

  readWhole({ content = [], stop_reason = null, usage }: Partial<Message>): void {
    for (const [index, block] of content.entries()) this.#open(index, block);
    this.#note(stop_reason, usage);
  }

  result(marked: boolean): ReturnType<StreamReader["result"]> {
    if (!marked && !this.#stopReason) return null;
    const truncated = this.#stopReason === "max_tokens" || this.#stopReason === "model_context_window_exceeded";
    const written = this.#blocks.filter((block) => block.type === "tool_use");
    const cache = {
      cached_tokens: count(this.#counts.cache_read_input_tokens),
      cache_write_tokens: count(this.#counts.cache_creation_input_tokens),
    };
    // Here `input_tokens` is only what follows the last cache mark.
    const input = count(this.#counts.input_tokens) + cache.cached_tokens + cache.cache_write_tokens;
    return {
      calls: finishCallsOncePerId(written, truncated, this.#origin),
      providerState: stateFrom(this.#origin, this.#state()),
      usage: reportedUsage(input, this.#counts.output_tokens, cache),
      truncated,
    };
  }

  #note(stopReason: Message["stop_reason"], usage: Counts | undefined): void {
    if (stopReason === "refusal") throw new Complaint(CONTENT_FILTER);
    this.#stopReason = stopReason ?? this.#stopReason;
    for (const name of COUNTS) this.#counts[name] = usage?.[name] ?? this.#counts[name];
  }

  #open(index: number, block: ContentBlock): void {
    const start = (draft: Draft): Draft => {
      this.#blocks.push(draft);
      this.#byIndex.set(index, draft);
      return draft;
    };
    if (block.type === "text") {
      if (this.#blocks.some(({ type }) => type === "text")) this.#text.addText("\n\n");
      this.#extend(start({ type: "text", text: "" }), { type: "text_delta", text: block.text ?? "" });
    } else if (block.type === "thinking") {
      if (this.#blocks.some(({ type }) => type === "thinking")) this.#text.addReasoning("\n\n");
      const draft = start({ type: "thinking", thinking: "", signature: block.signature ?? "" });
      this.#extend(draft, { type: "thinking_delta", thinking: block.thinking ?? "" });
    } else if (block.type === "redacted_thinking") {
      start({ type: block.type, data: block.data });
    } else if (block.type === "tool_use") {
      this.#text.countCalls(1, 0);
      const draft = start({ type: "tool_use", id: block.id ?? "", name: block.name ?? "", arguments: "" });
      // A stream opens a call with `{}`, and a whole message with its arguments.
      const given = argumentsText(block.input);
      if (given !== "{}") this.#extend(draft, { type: "input_json_delta", partial_json: given });
    }
  }

  #extend(block: Draft | undefined, delta: RawContentBlockDelta): void {
    if (block?.type === "text" && delta.type === "text_delta") {
      block.text += delta.text;
      this.#text.addText(delta.text);
    } else if (block?.type === "thinking" && delta.type === "thinking_delta") {
      block.thinking += delta.thinking;
      this.#text.addReasoning(delta.thinking);
    } else if (block?.type === "thinking" && delta.type === "signature_delta") {
      block.signature += delta.signature;
    } else if (block?.type === "tool_use" && delta.type === "input_json_delta") {
      block.arguments += delta.partial_json;
      this.#text.countCalls(0, delta.partial_json.length);
    }
  }

  /** Unsigned thinking and blank text would be refused. */
  #state(): AnthropicState {
    const blocks = this.#blocks.flatMap<KeptBlock>((block) => {
      if (block.type === "tool_use") return [{ type: block.type }];
      if (block.type === "text") return block.text.trim() ? [{ ...block, text: block.text.toWellFormed() }] : [];
      return block.type === "thinking" && !block.signature ? [] : [block];
    });
    while (blocks.length > 0 && blocks.slice(-1).some(isThinking)) blocks.pop();
    return { blocks: blocks.some(isThinking) ? blocks : undefined };
  }
}
