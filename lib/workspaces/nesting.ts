import type { workspaces } from "@/db/schema/workspaces";
import { PlainError } from "@/lib/base/plain-error";
import { isWithin } from "@/lib/sandbox/paths";

type Offer = Pick<typeof workspaces.$inferSelect, "name" | "kind" | "source" | "members" | "readOnly">;

/** A directory gives its members all that is in it, so it must not hold a workspace that is meant to be stricter. */
export function checkNesting(changed: Offer, offered: Offer[]): void {
  for (const other of offered) {
    const problem = defeats(other, changed) ?? defeats(changed, other);
    if (problem) throw new PlainError(problem);
  }
}

function defeats(outer: Offer, inner: Offer): string | null {
  if (outer.kind !== "directory" || !isWithin(outer.source, inner.source)) return null;
  const through = `The workspace "${inner.name}" lies in "${outer.name}", through which`;
  // Whoever can write a repository's `.git` can point the next clone at any other on the server.
  if (inner.kind === "git" && !outer.readOnly) return `${through} the repository could be changed.`;
  // One directory may be offered twice, such as read-only to all and writable to a few.
  if (outer.source === inner.source) return null;
  if (inner.readOnly && !outer.readOnly) return `${through} it could be changed although it is read-only.`;
  return admitsOthers(outer, inner) ? `${through} people who are not its members could read it.` : null;
}

/** The same files may be offered twice on purpose, but an admin must know when that undoes a list of members. */
export function widerWarning(offer: Offer, offered: Offer[]): string | undefined {
  const narrower = offered.find((other) => other.source === offer.source && admitsOthers(offer, other));
  if (!narrower) return undefined;
  const whom = offer.members ? "other people too" : "everyone";
  return `"${narrower.name}" keeps the same files for chosen people, and this workspace opens them to ${whom}.`;
}

/** Whether the first has a member whom the second does not admit. */
export function admitsOthers({ members }: Offer, { members: admitted }: Offer): boolean {
  return admitted !== null && (members?.some((id) => !admitted.includes(id)) ?? true);
}
