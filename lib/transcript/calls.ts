import type { SessionEvent } from "@/lib/protocol/events";
import type { ApprovalState, CallItem, Item } from "./items";

/** Live output is a window on the end of a command's output; the whole of it is stored on the server. */
const LIVE_OUTPUT_CHARS = 20_000;

function callOf(items: Map<string, Item>, event: SessionEvent & { data: { call_id: string } }): CallItem {
  const known = items.get(event.data.call_id);
  if (known?.kind === "call") return known;
  return blankCall({ key: event.data.call_id, runId: event.data.run_id, eventId: event.id });
}

export function blankCall(place: Pick<Item, "key" | "runId" | "eventId">): CallItem {
  return {
    kind: "call",
    ...place,
    name: "",
    arguments: {},
    status: "waiting",
    output: "",
    durationMs: null,
    details: {},
    allowedBy: null,
    approvals: [],
    question: null,
    steps: [],
  };
}

function callOfGate(items: Map<string, Item>, gateId: string): CallItem | undefined {
  return Array.from(items.values()).findLast(
    (item): item is CallItem =>
      item.kind === "call" &&
      (item.question?.request.clarify_id === gateId ||
        item.approvals.some(({ request }) => request.approval_id === gateId)),
  );
}

function withApproval(call: CallItem, approvalId: string, change: Partial<ApprovalState>): CallItem {
  const approvals = call.approvals.map((approval) =>
    approval.request.approval_id === approvalId ? { ...approval, ...change } : approval,
  );
  return { ...call, approvals };
}

/** The call as an event leaves it, or nothing if the event is not about a call. */
export function changedCall(items: Map<string, Item>, event: SessionEvent): CallItem | undefined {
  switch (event.type) {
    case "tool.started": {
      const { name, arguments: args, allowed_by } = event.data;
      return { ...callOf(items, event), name, arguments: args, allowedBy: allowed_by, status: "running" };
    }
    case "tool.progress": {
      const call = callOf(items, event);
      return { ...call, output: (call.output + event.data.chunk).slice(-LIVE_OUTPUT_CHARS) };
    }
    case "tool.completed": {
      const call = callOf(items, event);
      const { name, status, output, details, duration_ms, arguments: args = call.arguments } = event.data;
      return { ...call, name, status, output, details, arguments: args, durationMs: duration_ms };
    }
    case "approval.required": {
      const call = callOf(items, event);
      const asked = call.name ? call : { ...call, name: event.data.tool, arguments: event.data.arguments };
      const approvals = [...call.approvals, { request: event.data, agreed: [], outcome: null }];
      // A staged call has run by now, and a page that was opened since may have none of its live output.
      return { ...asked, approvals, status: "waiting", output: event.data.output ?? call.output };
    }
    case "approval.agreed": {
      const call = callOfGate(items, event.data.approval_id);
      return call && withApproval(call, event.data.approval_id, { agreed: event.data.agreed });
    }
    case "approval.reviewers": {
      const { approval_id, agreed, waiting_for } = event.data;
      const call = callOfGate(items, approval_id);
      const request = call?.approvals.at(-1)?.request;
      return request && withApproval(call, approval_id, { agreed, request: { ...request, waiting_for } });
    }
    case "approval.decided": {
      const call = callOfGate(items, event.data.approval_id);
      const edited = call && { ...call, arguments: event.data.arguments ?? call.arguments };
      return edited && withApproval(edited, event.data.approval_id, { outcome: { ...event.data, status: "decided" } });
    }
    case "approval.expired":
    case "approval.cancelled": {
      const call = callOfGate(items, event.data.approval_id);
      const outcome = { status: event.type === "approval.expired" ? "expired" : "cancelled" } as const;
      if (call?.question?.request.clarify_id === event.data.approval_id) {
        return { ...call, question: { ...call.question, outcome } };
      }
      return call && withApproval(call, event.data.approval_id, { outcome });
    }
    case "clarify.required":
      return { ...callOf(items, event), name: "question", question: { request: event.data, outcome: null } };
    case "clarify.answered": {
      const call = callOfGate(items, event.data.clarify_id);
      if (!call?.question) return undefined;
      return {
        ...call,
        question: { ...call.question, outcome: { status: "answered", response: event.data.response } },
      };
    }
    default:
      return undefined;
  }
}
