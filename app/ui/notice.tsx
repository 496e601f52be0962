import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { cn } from "./cn";
import { TONES, type Tone } from "./tone";

const ICONS = { neutral: Info, accent: Info, ok: CircleCheck, hold: TriangleAlert, danger: CircleAlert };

interface NoticeProps {
  tone?: Tone;
  title?: ReactNode;
  action?: ReactNode;
  role?: "alert" | "status";
  className?: string;
  children?: ReactNode;
}

export function Notice({ tone = "neutral", title, action, role, className, children }: NoticeProps): ReactNode {
  const Icon = ICONS[tone];
  return (
    <div
      role={role}
      className={cn("flex flex-wrap items-start gap-2.5 rounded-xl px-3.5 py-2.5", TONES[tone], className)}
    >
      <Icon aria-hidden className="mt-0.5 size-4 shrink-0" />
      <div className="min-w-0 flex-1 basis-48 wrap-anywhere">
        {title && <p className="font-medium">{title}</p>}
        {children && <div className="text-ink">{children}</div>}
      </div>
      {action && <div className="flex gap-2 self-center">{action}</div>}
    </div>
  );
}

/** Nothing, until there is an error to announce. */
export function ErrorNotice({ error, className }: { error?: string | null; className?: string }): ReactNode {
  if (!error) return null;
  return (
    <Notice tone="danger" role="alert" className={className}>
      {error}
    </Notice>
  );
}
