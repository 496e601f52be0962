import type { Skill } from "@/lib/protocol/skills";

export const SCOPE_LABELS: Record<Skill["scope"], string> = { workspace: "Workspace", user: "Yours", team: "Team" };
