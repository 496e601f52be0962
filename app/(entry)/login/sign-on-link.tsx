"use client";

import type { ReactNode } from "react";
import { buttonClass } from "@/app/ui/button";
import { useFragment } from "@/app/ui/use-fragment";
import { withFragment } from "@/lib/text/return-path";

export function SignOnLink({ url, label }: { url: string; label: string }): ReactNode {
  const start = new URL(url);
  start.searchParams.set("next", withFragment(start.searchParams.get("next") ?? "/", useFragment()));
  return (
    <a href={start.href} className={buttonClass({ variant: "primary" })}>
      <span className="truncate">Continue with {label}</span>
    </a>
  );
}
