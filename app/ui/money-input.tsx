import type { ComponentProps, ReactNode } from "react";
import { cn } from "./cn";
import { Input } from "./field";

export function MoneyInput({ className, ...props }: ComponentProps<typeof Input>): ReactNode {
  return (
    <span className={cn("relative block", className)}>
      <span aria-hidden className="pointer-events-none absolute inset-y-0 left-3 flex items-center text-muted">
        $
      </span>
      <Input type="number" inputMode="decimal" min={0} step="any" className="w-full pl-6 tabular-nums" {...props} />
    </span>
  );
}

/** Null for an empty field. Nought is an amount. */
export function fieldMoney(form: FormData, name: string): number | null {
  const text = form.get(name);
  return text ? Number(text) : null;
}
