import type {
  ResponseOutputItem,
  ResponseOutputMessage,
  ResponseReasoningItem,
} from "openai/resources/responses/responses";

/** A call keeps only its place and its item's id, since a person may edit its arguments. */
export type KeptItem = ResponseReasoningItem | ResponseOutputMessage | { type: "function_call"; id?: string };

export interface ResponsesState {
  /** The whole output in order: OpenAI refuses a reasoning item without the item that followed it. */
  items?: KeptItem[];
  phase?: ResponseOutputMessage["phase"];
}

export function stateOf(output: ResponseOutputItem[]): ResponsesState {
  const items = output.flatMap<KeptItem>((item) => {
    if (item.type === "function_call") return [{ type: item.type, id: item.id }];
    if (item.type === "message") return [item];
    if (item.type !== "reasoning") return [];
    const { status: _, ...reasoning } = item;
    return [reasoning];
  });
  while (items.at(-1)?.type === "reasoning") items.pop();

  // With `store: false`, reasoning that did not come sealed cannot be sent back.
  const reasoning = items.filter((item) => item.type === "reasoning");
  const sealed = reasoning.length > 0 && reasoning.every((item) => item.encrypted_content);
  return {
    items: sealed ? items : undefined,
    phase: items.findLast((item) => item.type === "message")?.phase ?? undefined,
  };
}

export function textOf({ content }: ResponseOutputMessage): string {
  return content.map((part) => (part.type === "refusal" ? part.refusal : part.text)).join("");
}
