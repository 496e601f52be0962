import { plural } from "@/app/ui/format";
import type { WorkspaceInfo } from "@/lib/protocol/workspaces";

/** Whose a project is, and who else can use it. */
export function describeAudience({ owner, members, read_only }: WorkspaceInfo, viewerId: string): string {
  const others = members?.filter((id) => id !== owner?.id).length;
  const sharedWith = others === undefined ? "everyone" : plural(others, "colleague");
  const own = others === 0 ? "Private" : `Shared with ${sharedWith}`;
  const audience = owner?.id === viewerId ? own : `Shared by ${owner?.name} with ${others === 1 ? "you" : sharedWith}`;
  return read_only ? `${audience} · Read-only` : audience;
}
