import type { RunRow } from "@/lib/runs/runs";

/** Subagents go one level deep, and only their parent talks to the person or deals with their other sessions. */
const FOR_PARENTS = ["task", "question", "todowrite", "remember", "search_sessions"];

export function mayUse(run: RunRow, tool: string): boolean {
  return !run.parentId || !FOR_PARENTS.includes(tool);
}
