import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { cn } from "./cn";

const VARIANTS = {
  primary: "bg-accent text-on-accent shadow-card hover:bg-accent/90",
  secondary: "border border-line-strong bg-surface text-ink shadow-card hover:bg-hover",
  ghost: "text-muted hover:bg-hover hover:text-ink data-[state=open]:bg-hover",
  danger: "bg-danger text-on-accent shadow-card hover:bg-danger/90",
};

const SIZES = {
  sm: "h-7 gap-1.5 px-2.5 text-[0.8125rem] pointer-coarse:h-9 [&_svg]:size-3.5",
  md: "h-9 gap-2 px-3.5 text-sm pointer-coarse:h-11 [&_svg]:size-4",
};

interface Look {
  variant?: keyof typeof VARIANTS;
  size?: keyof typeof SIZES;
  className?: string;
}

/** For a link that should look like a button. */
export function buttonClass({ variant = "secondary", size = "md", className }: Look = {}): string {
  return cn(
    "inline-flex shrink-0 items-center justify-center rounded-lg font-medium whitespace-nowrap select-none disabled:opacity-50 [&_svg]:shrink-0",
    VARIANTS[variant],
    SIZES[size],
    className,
  );
}

export function Spinner({ className }: { className?: string }): ReactNode {
  return <LoaderCircle aria-hidden className={cn("size-4 shrink-0 motion-safe:animate-spin", className)} />;
}

type ButtonProps = ComponentProps<"button"> & Look & { icon?: LucideIcon; pending?: boolean };

export function Button({ variant, size, className, icon: Icon, pending, children, ...rest }: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      {...rest}
      disabled={rest.disabled || pending}
      className={buttonClass({ variant, size, className })}
    >
      {pending ? <Spinner /> : Icon && <Icon aria-hidden />}
      {children}
    </button>
  );
}

type IconButtonProps = Omit<ButtonProps, "children"> & { icon: LucideIcon; label: string };

export function IconButton({ label, className, variant = "ghost", ...rest }: IconButtonProps): ReactNode {
  return (
    <Button
      aria-label={label}
      title={label}
      variant={variant}
      className={cn("aspect-square px-0", className)}
      {...rest}
    />
  );
}
