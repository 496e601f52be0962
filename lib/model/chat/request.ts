import type {
  ChatCompletionCreateParamsStreaming,
  ChatCompletionMessageFunctionToolCall,
  ChatCompletionMessageParam,
} from "openai/resources/chat/completions";
import { type AnsweredCall, type Content, dataUrl, type Exchange } from "@/lib/model/history";
import type { Prompt } from "@/lib/model/protocol";

// The value that Google documents for a call that Gemini did not make.
const PLACEHOLDER_SIGNATURE = { google: { thought_signature: "skip_thought_signature_validator" } };

/** Sets no limit on output, because servers disagree on that parameter's name and each has a default of its own. */
export function chatBody(prompt: Prompt): ChatCompletionCreateParamsStreaming {
  const { endpoint, system, exchanges, tools, effort, workarounds } = prompt;
  const opening: ChatCompletionMessageParam[] = system ? [{ role: "system", content: system }] : [];
  return {
    model: endpoint.name,
    stream: true,
    stream_options: workarounds.has("no_stream_options") ? undefined : { include_usage: true },
    reasoning_effort: effort ?? undefined,
    tools: tools.length > 0 ? tools.map((tool) => ({ type: "function", function: tool })) : undefined,
    messages: [...opening, ...exchanges.flatMap((exchange) => messagesOf(exchange, prompt))],
  };
}

function messagesOf(exchange: Exchange, prompt: Prompt): ChatCompletionMessageParam[] {
  if (exchange.role === "user") return [userMessage(exchange)];
  const { text, state, calls } = exchange;
  const reasoning = {
    reasoning_content: reasoningContent(state.reasoning_content, calls.length > 0, prompt),
    reasoning_details: state.reasoning_details,
  };
  const toolCalls = calls.length > 0 ? calls.map((call) => toolCall(call, prompt)) : undefined;
  // A tool message holds only text, so images follow the last result.
  const images = calls.flatMap(({ result }) => result.images);
  return [
    { role: "assistant", content: text || null, ...reasoning, tool_calls: toolCalls },
    ...calls.map(({ id, result }) => ({ role: "tool" as const, tool_call_id: id, content: result.text })),
    ...(images.length > 0 ? [userMessage({ text: "The images from those results:", images })] : []),
  ];
}

function reasoningContent(stored: unknown, hasCalls: boolean, { workarounds }: Prompt): unknown {
  if (workarounds.has("blank_reasoning")) return stored ?? "";
  return hasCalls ? stored : undefined;
}

function toolCall(
  { id, name, arguments: written, state }: AnsweredCall,
  { workarounds }: Prompt,
): ChatCompletionMessageFunctionToolCall & { extra_content: unknown } {
  const placeholder = workarounds.has("placeholder_signatures") ? PLACEHOLDER_SIGNATURE : undefined;
  return {
    id,
    type: "function",
    function: { name, arguments: written },
    extra_content: state.extra_content ?? placeholder,
  };
}

function userMessage({ text, images }: Content): ChatCompletionMessageParam {
  if (images.length === 0) return { role: "user", content: text };
  const parts = images.map((image) => ({ type: "image_url" as const, image_url: { url: dataUrl(image) } }));
  return { role: "user", content: [{ type: "text", text }, ...parts] };
}
