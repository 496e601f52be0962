import { singleton } from "@/lib/base/singleton";
import type { Complaint } from "./failures";

/** Each way to change a request that a server refused, with the words in the refusal that call for it. */
const CUES = {
  no_stream_options: /stream_options|include_usage/,
  no_summary: /reasoning\.summary|reasoning summar|parameter:? ["'`\\]*reasoning["'`\\]/i,
  // OpenAI, for models that do not reason.
  no_encrypted_reasoning: /encrypted content is not supported|["'`]include\b/i,
  no_cache_hints: /cache_control|prompt_cache_key/,
  // OpenAI and Azure renamed `max_tokens`, and Ollama ignores the new name.
  max_completion_tokens: /max_completion_tokens/,
  small_output_limit: /maximum allowed number of output tokens/,
  // Claude models from before adaptive thinking.
  thinking_budget: /adaptive.{0,40}(not supported|does not match)|not support (adaptive|the effort parameter)/i,
  stale_thinking_dropped: /prefix_mismatch_behavior/,
  // A budget cannot begin in the middle of a turn, as after a change of model.
  no_thinking_now: /Expected `thinking` or `redacted_thinking`/,
  // A refusal that lists the efforts has others to offer.
  nearest_effort: /(minimal|xhigh).{0,200}(must be|supported (values|levels))|low.{1,9}medium.{1,9}high/i,
  no_effort:
    /reasoning[_. ](effort|value)|["'`]reasoning\\?["'`]|does not support (thinking|reasoning|effort)|thinking\.type|output_config/i,
  // DeepSeek and Gemini want their own fields even on turns that another model took.
  blank_reasoning: /reasoning_content.{0,80}(must be passed|missing|required)|missing.{0,20}reasoning_content/i,
  placeholder_signatures: /missing.{0,20}thought.signature/i,
  alternating_roles:
    /must alternate|successive user|role .{0,3}user.{0,3} after role|user.{0,30}(after|follow).{0,20}tool/i,
  // After a change of key or account, what was sealed under the old one can no longer be opened.
  no_state:
    /encrypted.content|reasoning_(content|details)|(invalid|corrupted).{0,20}signature|type 'reasoning'|not persisted|cannot be modified/i,
  no_images: /image|vision|multi-?modal/i,
};

export type Workaround = keyof typeof CUES;

/** These may be the fault of one conversation, so they are not held against the model. */
const PASSING: Workaround[] = ["no_state", "no_images", "no_thinking_now"];

const learned = singleton("workarounds", () => new Map<string, Workaround[]>());

export function knownWorkarounds(key: string): Set<Workaround> {
  return new Set(learned().get(key));
}

/** To be called once a request has worked, so that a refusal which merely mentions a parameter teaches nothing. */
export function rememberWorkarounds(key: string, workarounds: Set<Workaround>): void {
  const lasting = [...workarounds].filter((workaround) => !PASSING.includes(workaround));
  if (lasting.length > 0) learned().set(key, lasting);
}

export function suggestedWorkarounds({ status, words }: Complaint): Workaround[] {
  // OpenRouter answers 404, and llama.cpp 500, to a request that the model cannot take.
  if (status === undefined || ![400, 404, 422, 500].includes(status)) return [];
  return (Object.keys(CUES) as Workaround[]).filter((workaround) => CUES[workaround].test(words));
}
