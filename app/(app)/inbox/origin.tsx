import Link from "next/link";
import { type ReactNode, useState } from "react";
import { anchorOf } from "@/app/approval/link";
import { Time } from "@/app/ui/time";
import type { OpenApproval } from "@/lib/protocol/approvals";
import { cutTo } from "@/lib/text/cut";

const INPUT_PREVIEW_CHARS = 300;

/** Who asked the agent, and for what. */
export function Origin({ approval, own }: { approval: OpenApproval; own: boolean }): ReactNode {
  const { owner, input, created_at, session_id, approval_id } = approval;
  const [whole, setWhole] = useState(input.length <= INPUT_PREVIEW_CHARS);
  return (
    <div className="flex flex-col gap-1.5">
      <p className="flex flex-wrap gap-x-1.5 text-muted">
        <span className="font-medium text-ink wrap-anywhere">{own ? "You" : owner.name}</span> asked the agent ·
        <Time value={created_at} />
        {own && (
          <Link href={`/sessions/${session_id}#${anchorOf(approval_id)}`} prefetch={false} className="link ml-auto">
            Open the session
          </Link>
        )}
      </p>
      <blockquote className="border-l-2 border-line-strong pl-3 whitespace-pre-wrap wrap-anywhere">
        {whole ? input : `${cutTo(INPUT_PREVIEW_CHARS, input)} `}
        {!whole && (
          <button type="button" className="link" onClick={() => setWhole(true)}>
            Show all
          </button>
        )}
      </blockquote>
    </div>
  );
}
