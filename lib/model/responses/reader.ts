import type { Response, ResponseOutputItem, ResponseStreamEvent } from "openai/resources/responses/responses";
import { argumentsText, finishCallsOncePerId } from "@/lib/model/calls";
import { CONTENT_FILTER, Complaint } from "@/lib/model/failures";
import { reportedUsage, type StreamReader } from "@/lib/model/protocol";
import { stateFrom } from "@/lib/model/provider-state";
import type { ReplyText } from "@/lib/model/reply-text";
import { OutputItems } from "./items";
import { stateOf, textOf } from "./state";

export class ResponsesReader implements StreamReader {
  readonly #text: ReplyText;
  readonly #origin: string;
  readonly #items = new OutputItems((calls, chars) => this.#text.countCalls(calls, chars));
  #output: ResponseOutputItem[] = [];
  readonly #streamed = { text: false, reasoning: false };
  #response: Partial<Response> | null = null;
  #truncated = false;

  constructor(text: ReplyText, origin: string) {
    this.#text = text;
    this.#origin = origin;
  }

  read(data: object): boolean {
    const event = data as ResponseStreamEvent;
    switch (event.type) {
      case "response.output_text.delta":
      case "response.refusal.delta":
        this.#streamed.text = true;
        this.#text.addText(event.delta);
        break;
      case "response.reasoning_summary_text.delta":
      case "response.reasoning_text.delta":
        this.#streamed.reasoning = true;
        this.#text.addReasoning(event.delta);
        break;
      case "response.reasoning_summary_part.added":
        if (this.#streamed.reasoning) this.#text.addReasoning("\n\n");
        break;
      case "response.output_item.added":
        if (event.item.type === "message" && this.#streamed.text) this.#text.addText("\n\n");
        this.#items.open(event.output_index, event.item);
        break;
      case "response.output_item.done":
        this.#items.close(event.output_index, event.item);
        break;
      case "response.function_call_arguments.delta":
        this.#items.addArguments(event.output_index, event.item_id, event.delta);
        break;
      case "response.completed":
      case "response.incomplete":
        this.#finish(event.response, event.type === "response.incomplete");
        return true;
      case "response.failed":
        throw new Complaint(event.response.error);
      case "error":
        throw new Complaint(event);
    }
    return false;
  }

  readWhole(response: Partial<Response>): void {
    if (response.output) this.#finish(response, response.status === "incomplete");
  }

  result(): ReturnType<StreamReader["result"]> {
    if (!this.#response) return null;
    const { usage } = this.#response;
    const output = this.#output;
    const written = output
      .filter((item) => item.type === "function_call")
      .map((item) => ({ id: item.call_id, name: item.name ?? "", arguments: argumentsText(item.arguments) }));
    return {
      calls: finishCallsOncePerId(written, this.#truncated, this.#origin),
      providerState: stateFrom(this.#origin, stateOf(output)),
      usage: reportedUsage(usage?.input_tokens, usage?.output_tokens, usage?.input_tokens_details),
      truncated: this.#truncated,
    };
  }

  #finish(response: Partial<Response>, incomplete: boolean): void {
    if (response.incomplete_details?.reason === "content_filter") {
      throw new Complaint(CONTENT_FILTER);
    }
    this.#response = response;
    this.#truncated = incomplete;
    this.#output = this.#items.finish(response.output ?? []);
    // Some gateways send whole items and no deltas.
    for (const item of this.#output) {
      if (item.type === "message" && !this.#streamed.text) this.#text.addText(textOf(item));
      if (item.type === "reasoning" && !this.#streamed.reasoning) {
        this.#text.addReasoning((item.summary ?? []).map(({ text }) => text).join("\n\n"));
      }
    }
  }
}
