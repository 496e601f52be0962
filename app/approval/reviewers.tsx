import { Users } from "lucide-react";
import type { ReactNode } from "react";
import { plural } from "@/app/ui/format";
import type { ApprovalRequest } from "@/lib/protocol/approvals";
import type { Person } from "@/lib/protocol/common";

const NAMES_SHOWN = 4;

interface ReviewersProps {
  request: ApprovalRequest;
  agreed: Person[];
  viewerId: string;
}

export function Reviewers({ request, agreed, viewerId }: ReviewersProps): ReactNode {
  const list = (people: Person[]): string => {
    const others = people.filter(({ id }) => id !== viewerId).map(({ name }) => name);
    const names = (others.length < people.length ? ["you", ...others] : others).slice(0, NAMES_SHOWN);
    if (people.length > NAMES_SHOWN) names.push(plural(people.length - NAMES_SHOWN, "other"));
    return new Intl.ListFormat("en").format(names);
  };
  const remaining = request.waiting_for.filter(({ id }) => !agreed.some((person) => person.id === id));
  const missing = request.reviewers - agreed.length;

  return (
    <div role="status" className="flex gap-2.5 rounded-xl border px-3.5 py-2.5">
      <Users aria-hidden className="mt-0.5 size-4 shrink-0 text-muted" />
      <div className="min-w-0 wrap-anywhere">
        <p className="font-medium">
          {agreed.length} of {plural(request.reviewers, request.admin_review ? "admin" : "reviewer")} agreed
          {agreed.length > 0 && `: ${list(agreed)}`}
        </p>
        <p className="text-muted">
          {remaining.length < missing
            ? "Too few people could review this. An admin can give someone the role."
            : `Waiting for ${remaining.length > missing ? `any ${missing} of: ` : ""}${list(remaining)}.`}
        </p>
      </div>
    </div>
  );
}
