import type { LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { cn } from "./cn";

interface HeadedProps {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

function Heading({ description, actions, children }: Omit<HeadedProps, "title">): ReactNode {
  return (
    <div className="flex flex-wrap items-start justify-between gap-x-6 gap-y-3">
      <div className="min-w-0 flex-1 basis-64">
        {children}
        {description && <p className="mt-1 max-w-2xl text-muted">{description}</p>}
      </div>
      {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
    </div>
  );
}

/** The frame of a page inside the shell. */
export function Page({ title, narrow, children, ...heading }: HeadedProps & { narrow?: boolean }): ReactNode {
  return (
    <div
      className={cn("mx-auto flex w-full flex-col gap-7 px-4 py-6 sm:px-8 sm:py-9", narrow ? "max-w-3xl" : "max-w-6xl")}
    >
      <Heading {...heading}>
        <h1 className="text-xl font-semibold tracking-tight wrap-anywhere">{title}</h1>
      </Heading>
      {children}
    </div>
  );
}

export function Section({ title, children, ...heading }: HeadedProps): ReactNode {
  return (
    <section className="flex min-w-0 flex-col gap-3">
      <Heading {...heading}>
        <h2 className="text-base font-semibold">{title}</h2>
      </Heading>
      {children}
    </section>
  );
}

export function Card({ className, ...rest }: ComponentProps<"div">): ReactNode {
  return <div {...rest} className={cn("min-w-0 rounded-xl border bg-surface p-4 shadow-card sm:p-5", className)} />;
}

interface EmptyStateProps {
  icon: LucideIcon;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function EmptyState({ icon: Icon, title, action, children }: EmptyStateProps): ReactNode {
  return (
    <div className="flex flex-col items-center rounded-xl border border-dashed border-line-strong px-6 py-12 text-center">
      <span className="grid size-10 place-items-center rounded-full bg-hover text-muted">
        <Icon aria-hidden className="size-5" />
      </span>
      <p className="mt-3 font-medium">{title}</p>
      {children && <p className="mt-1 max-w-md text-muted">{children}</p>}
      {action && <div className="mt-4 flex flex-wrap justify-center gap-2">{action}</div>}
    </div>
  );
}
