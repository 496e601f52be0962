import { type Approval, type DecisionBody, isDenial } from "@/lib/protocol/approvals";
import { describeOutcome, subjectOf } from "./words";

/** What a person is told of an approval once its card has gone. */
export interface Receipt {
  approval_id: string;
  command: string;
  text: string;
  /** `late` is a decision that changed nothing, because the approval had been settled. */
  kind: "approved" | "denied" | "agreed" | "late";
}

const LAPSES = { expired: "It had already expired", cancelled: "It had already been cancelled" };

/** The command that a decision was about: the person's own version, where they edited it. */
export function decidedCommand({ tool, command, outcome }: Approval): string {
  const edited = outcome?.status === "decided" && outcome.arguments;
  return (edited && subjectOf({ name: tool, arguments: edited })) || command;
}

/** How far the call of a settled approval has come. */
export function describeProgress({ outcome, staged, sent_by, call: { status, started } }: Approval): string {
  const approved = outcome?.status === "decided" && !isDenial(outcome.decision);
  const isOver = status !== "pending" && status !== "running";
  if (outcome?.status === "cancelled" && (!isOver || status === "ok")) return "It was asked about again.";
  if (staged) {
    if (approved && status === "ok") return "Its changes have already landed.";
    return approved && !isOver ? "Its changes have not landed yet." : "None of its changes landed.";
  }
  const [done, notDone, notYet] = sent_by
    ? ["It has already been sent", "It was not sent", "It has not been sent yet"]
    : ["It already ran", "It did not run", "It has not run yet"];
  if (!approved || !started) return `${approved && !isOver ? notYet : notDone}.`;
  if (status === "ok") return `${done}.`;
  return status === "error" ? `${done}, and failed.` : "It has already started.";
}

/** `approval` is as it stands after the person sent `asked`. Only the first decision counts, so theirs may not have. */
export function receiptFor(approval: Approval, asked: DecisionBody, viewerId: string): Receipt {
  const { approval_id, outcome } = approval;
  const about = { approval_id, command: decidedCommand(approval) };
  if (!outcome) return { ...about, kind: "agreed", text: "You agreed. It now waits for another reviewer." };
  const isTheirs =
    outcome.status === "decided" &&
    outcome.decided_by === viewerId &&
    outcome.decision === asked.decision &&
    JSON.stringify(outcome.arguments ?? approval.arguments) === JSON.stringify(asked.arguments ?? approval.arguments);
  if (isTheirs) {
    const kind = isDenial(outcome.decision) ? "denied" : "approved";
    return { ...about, kind, text: `You ${kind} it.` };
  }
  const how = describeOutcome(outcome, viewerId).replace(/^./, (first) => first.toLowerCase());
  const settled =
    outcome.status === "decided" ? `It had already been ${how}, and that decision stands` : LAPSES[outcome.status];
  return { ...about, kind: "late", text: `${settled}. ${describeProgress(approval)}` };
}
