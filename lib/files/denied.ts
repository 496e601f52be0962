import { PlainError } from "@/lib/base/plain-error";
import { pathDenier, readAsks } from "@/lib/policy/paths";
import type { PolicyContext } from "@/lib/policy/types";
import type { Location } from "./confine";

export type Access = "read" | "write";

/** Why a deny rule forbids this access under either of the path's names, or null. */
export function denialOf(access: Access, policy: PolicyContext, location: Location, isFolder = false): string | null {
  const denies = pathDenier(access, policy);
  const rule = [location.written, location.real].map((path) => path && denies(path, isFolder)).find(Boolean);
  if (!rule) return null;
  return `${location.written} is denied by the ${access} rule "${rule.pattern}".${rule.note ? ` ${rule.note}` : ""}`;
}

/** Why a person may not be shown a file: a deny rule, or an ask rule that is not theirs alone to answer. */
export function reasonToWithhold(policy: PolicyContext, location: Location): string | null {
  const asks = [location.written, location.real].flatMap((path) => readAsks(policy, path));
  const reviewed = asks.find((rule) => rule.reviewers);
  const needsReview = reviewed && `Reading ${location.written} needs a reviewer, by the rule "${reviewed.pattern}".`;
  return denialOf("read", policy, location) ?? needsReview ?? null;
}

export function refuseDenied(access: Access, policy: PolicyContext, location: Location, isFolder = false): void {
  const denial = denialOf(access, policy, location, isFolder);
  if (denial) throw new PlainError(denial);
}
