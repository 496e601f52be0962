"use client";

import { ChevronDown } from "lucide-react";
import { type ComponentProps, createContext, type ReactNode, use, useId } from "react";
import { cn } from "./cn";
import { useFieldProblem } from "./field-problems";

const CONTROL =
  "w-full min-w-0 rounded-lg border border-line-strong bg-surface px-3 text-base text-ink placeholder:text-muted focus-visible:border-accent focus-visible:outline-1 focus-visible:outline-offset-0 disabled:opacity-60 aria-invalid:border-danger aria-invalid:outline-danger sm:text-sm";

/** For a control whose text is a name, an address or a secret, and not prose. */
export const LITERAL = { className: "font-mono", spellCheck: false, autoCapitalize: "none", autoComplete: "off" };

const Labelling = createContext<{ id?: string; "aria-describedby"?: string; "aria-invalid"?: boolean }>({});

interface FieldProps {
  label: ReactNode;
  hint?: ReactNode;
  /** The parts of the request that it fills, with spaces between, where its control's name does not say. */
  path?: string;
  /** Stays in line with the control, whatever is written below it. */
  beside?: ReactNode;
  className?: string;
  children: ReactNode;
}

/** Labels and describes the one Input, Textarea or Select inside it. */
export function Field({ label, hint, path, beside, className, children }: FieldProps): ReactNode {
  const id = useId();
  const [problem, box] = useFieldProblem(path);
  const note = problem || hint;
  const control = (
    <Labelling value={{ id, "aria-describedby": note ? `${id}-note` : undefined, "aria-invalid": Boolean(problem) }}>
      {children}
    </Labelling>
  );
  return (
    <div {...box} className={cn("flex min-w-0 flex-col gap-1.5", className)}>
      <label htmlFor={id} className="font-medium">
        {label}
      </label>
      {beside ? (
        <div className="flex gap-2">
          {control}
          {beside}
        </div>
      ) : (
        control
      )}
      <Note id={`${id}-note`} problem={problem} hint={hint} />
    </div>
  );
}

function Note(props: { id: string; problem: string | null; hint: ReactNode; className?: string }): ReactNode {
  const { id, problem, hint, className } = props;
  if (!problem && !hint) return null;
  return (
    <p
      // A screen reader announces an alert that is added, but not always a paragraph that becomes one.
      key={problem}
      id={id}
      role={problem ? "alert" : undefined}
      className={cn("text-[0.8125rem]", problem ? "text-danger wrap-anywhere" : "text-muted", className)}
    >
      {problem || hint}
    </p>
  );
}

export function Input({ className, ...rest }: ComponentProps<"input">): ReactNode {
  return <input {...use(Labelling)} {...rest} className={cn(CONTROL, "h-9 pointer-coarse:h-11", className)} />;
}

export function Textarea({ className, ...rest }: ComponentProps<"textarea">): ReactNode {
  return <textarea rows={3} {...use(Labelling)} {...rest} className={cn(CONTROL, "py-2", className)} />;
}

export function Select({ className, ...rest }: ComponentProps<"select">): ReactNode {
  return (
    <span className={cn("relative block min-w-0", className)}>
      <select
        {...use(Labelling)}
        {...rest}
        className={cn(CONTROL, "h-9 appearance-none truncate pr-8 pointer-coarse:h-11")}
      />
      <ChevronDown aria-hidden className="pointer-events-none absolute inset-y-0 right-2.5 my-auto size-4 text-muted" />
    </span>
  );
}

type ToggleProps = Omit<ComponentProps<"input">, "type"> & Pick<FieldProps, "label" | "hint" | "path">;

function Toggle({
  label,
  hint,
  path,
  className,
  look,
  ...rest
}: ToggleProps & { look: string; type?: "radio" }): ReactNode {
  const id = useId();
  const [problem, box] = useFieldProblem(path);
  return (
    <div {...box} className={cn("flex items-start gap-2.5", className)}>
      <input
        id={id}
        type="checkbox"
        aria-describedby={problem || hint ? `${id}-note` : undefined}
        aria-invalid={problem ? true : undefined}
        {...rest}
        className={cn("shrink-0 cursor-pointer disabled:cursor-default disabled:opacity-50", look)}
      />
      <div className="min-w-0">
        <label htmlFor={id}>{label}</label>
        <Note id={`${id}-note`} problem={problem} hint={hint} className="mt-0.5" />
      </div>
    </div>
  );
}

export function Checkbox(props: ToggleProps): ReactNode {
  return <Toggle {...props} look="mt-0.5 size-4 accent-accent" />;
}

export function Radio(props: ToggleProps): ReactNode {
  return <Toggle {...props} type="radio" look="mt-0.5 size-4 accent-accent" />;
}

export function Switch(props: ToggleProps): ReactNode {
  return (
    <Toggle
      {...props}
      role="switch"
      look="h-5 w-9 appearance-none rounded-full bg-line-strong p-0.5 before:block before:size-4 before:rounded-full before:bg-white before:shadow-card before:transition-transform checked:bg-accent checked:before:translate-x-4 checked:before:bg-on-accent"
    />
  );
}
