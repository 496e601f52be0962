import { plural } from "@/app/ui/format";
import type { WorkspaceChanges } from "@/lib/protocol/workspaces";

/** Someone to whom a workspace or a connection can be opened. */
export interface Candidate {
  id: string;
  name: string;
  email: string;
}

export function describeMembers(members: string[] | null | undefined): string {
  if (!members) return "Everyone";
  return members.length ? `Admins and ${plural(members.length, "member")}` : "Admins only";
}

/** As additions and removals where it can be, so that what someone else changed meanwhile stays. */
export function memberChanges(before: string[] | null, after: string[] | null): WorkspaceChanges {
  if (!before || !after) return before === after ? {} : { members: after };
  const [added, removed] = [after.filter((id) => !before.includes(id)), before.filter((id) => !after.includes(id))];
  return added.length + removed.length > 0 ? { add_members: added, remove_members: removed } : {};
}

export function readMembers(form: FormData): string[] | null {
  return form.get("audience") === "chosen" ? form.getAll("members").map(String) : null;
}
