import Link from "next/link";
import type { ReactNode } from "react";
import { buttonClass } from "@/app/ui/button";
import { plural } from "@/app/ui/format";
import { Notice } from "@/app/ui/notice";
import type { Actor } from "@/lib/protocol/common";
import { unseenNotices } from "@/lib/services/accounts/account";
import { DismissNotices } from "./dismiss-notices";

/** Shown on every page, until dismissed, when someone else has given themselves access to this person's account. */
export async function AccountNoticeBanner({ actor }: { actor: Actor }): Promise<ReactNode> {
  const [newest, ...earlier] = await unseenNotices(actor);
  if (!newest) return null;
  return (
    <aside aria-label="Account notice">
      <Notice
        tone="hold"
        className="items-center rounded-none border-b py-1.5 [&>svg]:mt-0"
        action={
          <>
            <Link href="/account" prefetch={false} className={buttonClass({ size: "sm" })}>
              Review
            </Link>
            <DismissNotices />
          </>
        }
      >
        {newest} {earlier.length > 0 && `See also ${plural(earlier.length, "earlier notice")}.`}
      </Notice>
    </aside>
  );
}
