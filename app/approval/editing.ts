import type { ApprovalRequest } from "@/lib/protocol/approvals";
import { argumentsSchema, type CallArguments } from "@/lib/protocol/common";
import { AppError } from "@/lib/protocol/errors";

/** How a person edits a call: as one piece of text. */
export interface Editing {
  label: string;
  original: string;
  toArguments(text: string): CallArguments;
}

const MAIN_ARGUMENTS = new Map([
  ["shell", { key: "command", label: "Command" }],
  ["write", { key: "content", label: "New content" }],
  ["edit", { key: "new_string", label: "Replacement text" }],
  ["webfetch", { key: "url", label: "Address" }],
]);

function parseArguments(text: string): CallArguments {
  try {
    return argumentsSchema.parse(JSON.parse(text));
  } catch {
    throw new AppError("validation", "The arguments must be a JSON object.");
  }
}

/** Null where an edit would be refused: reviewers must see what the owner saw, and a host is not a call. */
export function editingOf({ tool, reviewers, arguments: args }: ApprovalRequest): Editing | null {
  if (reviewers > 0 || tool === "network") return null;
  const main = MAIN_ARGUMENTS.get(tool);
  if (!main) return { label: "Arguments", original: JSON.stringify(args, null, 2), toArguments: parseArguments };
  return {
    label: main.label,
    original: String(args[main.key]),
    toArguments: (text) => ({ ...args, [main.key]: text }),
  };
}
