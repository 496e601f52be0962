import type { Role } from "@/lib/protocol/common";

export const ROLES: Record<Role, { label: string; can: string }> = {
  member: { label: "Member", can: "Has sessions, tokens and rules of their own." },
  approver: { label: "Approver", can: "Also decides other people's calls that need a reviewer." },
  admin: { label: "Admin", can: "Also manages team rules, users, models and settings, and reads the audit log." },
};
