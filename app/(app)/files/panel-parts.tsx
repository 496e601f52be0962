import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { buttonClass } from "@/app/ui/button";
import { cn } from "@/app/ui/cn";

export function Toolbar({ children }: { children: ReactNode }): ReactNode {
  return <div className="flex min-h-12 shrink-0 flex-wrap items-center gap-2 border-b px-3 py-2">{children}</div>;
}

/** It takes focus so that the keyboard can scroll it even when it holds nothing else that does. */
export function Scroller({ label, className, children }: ScrollerProps): ReactNode {
  return (
    <section
      aria-label={label}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: see above
      tabIndex={0}
      className={cn("relative min-h-0 flex-1 overflow-auto p-4 -outline-offset-2", className)}
    >
      {children}
    </section>
  );
}

interface ScrollerProps {
  label: string;
  className?: string;
  children: ReactNode;
}

export function DownloadLink({ href, children }: { href: string; children: ReactNode }): ReactNode {
  return (
    <a href={href} download className={buttonClass({ size: "sm" })}>
      <Download aria-hidden />
      {children}
    </a>
  );
}

export function DownloadIcon({ href, filename, size }: { href: string; filename: string; size?: "sm" }): ReactNode {
  return (
    <a
      href={href}
      download
      aria-label={`Download ${filename}`}
      title="Download"
      className={buttonClass({ variant: "ghost", size, className: "aspect-square px-0" })}
    >
      <Download aria-hidden />
    </a>
  );
}
