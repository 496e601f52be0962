"use client";

import { Check, Ellipsis, type LucideIcon } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ReactElement, ReactNode } from "react";
import { IconButton } from "./button";
import { cn } from "./cn";

const ITEM =
  "flex cursor-pointer items-start gap-2.5 rounded-lg px-2.5 py-1.5 outline-none select-none data-disabled:cursor-default data-disabled:opacity-50 data-highlighted:bg-hover pointer-coarse:py-2.5";

interface MenuProps {
  /** A button of your own, or the label of the usual three dots. */
  trigger: ReactElement | string;
  align?: "start" | "end";
  className?: string;
  children: ReactNode;
}

export function Menu({ trigger, align = "end", className, children }: MenuProps): ReactNode {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>
        {typeof trigger === "string" ? <IconButton icon={Ellipsis} label={trigger} size="sm" /> : trigger}
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          align={align}
          sideOffset={6}
          collisionPadding={8}
          className={cn(
            "z-50 max-h-(--radix-dropdown-menu-content-available-height) max-w-[min(26rem,calc(100vw-1rem))] min-w-44 overflow-y-auto rounded-xl border bg-surface p-1 shadow-float outline-none",
            className,
          )}
        >
          {children}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

function ItemText({ hint, children }: { hint?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <span className="min-w-0 flex-1 wrap-anywhere">
      {children}
      {hint && <span className="block text-[0.8125rem] text-muted">{hint}</span>}
    </span>
  );
}

interface MenuItemProps {
  icon?: LucideIcon;
  hint?: ReactNode;
  danger?: boolean;
  disabled?: boolean;
  onSelect(): void;
  children: ReactNode;
}

export function MenuItem({ icon: Icon, hint, danger, children, ...rest }: MenuItemProps): ReactNode {
  return (
    <DropdownMenu.Item {...rest} className={cn(ITEM, danger && "text-danger")}>
      {Icon && <Icon aria-hidden className={cn("mt-0.5 size-4 shrink-0", !danger && "text-muted")} />}
      <ItemText hint={hint}>{children}</ItemText>
    </DropdownMenu.Item>
  );
}

export interface Choice<Value extends string> {
  value: Value;
  label: string;
  hint?: string;
  disabled?: boolean;
}

interface MenuChoicesProps<Value extends string> {
  label: string;
  value: Value;
  choices: readonly Choice<Value>[];
  onChange(value: Value): void;
}

export function MenuChoices<Value extends string>(props: MenuChoicesProps<Value>): ReactNode {
  return (
    <DropdownMenu.RadioGroup value={props.value} aria-label={props.label}>
      <DropdownMenu.Label className="px-2.5 pt-1.5 pb-1 text-xs font-medium text-muted">
        {props.label}
      </DropdownMenu.Label>
      {props.choices.map(({ value, label, hint, disabled }) => (
        <DropdownMenu.RadioItem
          key={value}
          value={value}
          disabled={disabled}
          onSelect={() => props.onChange(value)}
          className={ITEM}
        >
          <ItemText hint={hint}>{label}</ItemText>
          <Check
            aria-hidden
            className={cn("mt-0.5 size-4 shrink-0 text-accent", value !== props.value && "invisible")}
          />
        </DropdownMenu.RadioItem>
      ))}
    </DropdownMenu.RadioGroup>
  );
}

export function MenuSeparator(): ReactNode {
  return <DropdownMenu.Separator className="-mx-1 my-1 border-t" />;
}
