import type { ReactNode } from "react";
import { cn } from "./cn";

export function LogoMark({ className }: { className?: string }): ReactNode {
  return <span aria-hidden className={cn("block size-6 shrink-0 bg-[url(/icon.svg)] bg-contain", className)} />;
}

export function Logo(): ReactNode {
  return (
    <span className="flex items-center gap-2 text-[0.9375rem] font-semibold tracking-tight">
      <LogoMark />
      Holdpoint
    </span>
  );
}
