"use client";

import { X } from "lucide-react";
import { Dialog as Primitive } from "radix-ui";
import { type ReactNode, useRef } from "react";
import { Button, IconButton } from "./button";
import { cn } from "./cn";
import { ErrorNotice } from "./notice";
import { useAction } from "./use-action";

interface DialogProps {
  title: string;
  description?: ReactNode;
  onClose(): void;
  wide?: boolean;
  /** Focus starts on the dialog and not in its first field, where a phone's keyboard would cover it. */
  forReading?: boolean;
  children: ReactNode;
}

/** Open for as long as it is rendered, so that its form starts afresh each time. */
export function Dialog({ title, description, onClose, wide, forReading, children }: DialogProps): ReactNode {
  const opener = useRef<Element | null>(null);
  return (
    <Primitive.Root open onOpenChange={onClose}>
      <Primitive.Portal>
        <Primitive.Overlay className="fixed inset-0 z-40 grid grid-cols-1 items-end justify-items-center overflow-y-auto bg-scrim sm:items-center sm:p-6">
          <Primitive.Content
            {...(description ? {} : { "aria-describedby": undefined })}
            onOpenAutoFocus={(event) => {
              opener.current = document.activeElement;
              if (!forReading || !(event.target instanceof HTMLElement)) return;
              event.preventDefault();
              event.target.focus();
            }}
            onCloseAutoFocus={() => {
              if (opener.current instanceof HTMLElement) opener.current.focus();
            }}
            className={cn(
              "relative w-full rounded-t-2xl border bg-surface p-5 shadow-float outline-none sm:rounded-2xl sm:p-6",
              wide ? "sm:max-w-3xl" : "sm:max-w-lg",
            )}
          >
            <Primitive.Title className="pr-8 text-base font-semibold wrap-anywhere">{title}</Primitive.Title>
            {description && (
              <Primitive.Description className="mt-1 text-muted wrap-anywhere">{description}</Primitive.Description>
            )}
            <div className="mt-4 flex flex-col gap-4">{children}</div>
            <IconButton icon={X} label="Close" size="sm" onClick={onClose} className="absolute top-4 right-4" />
          </Primitive.Content>
        </Primitive.Overlay>
      </Primitive.Portal>
    </Primitive.Root>
  );
}

export function DialogActions({ children }: { children: ReactNode }): ReactNode {
  return <div className="mt-1 flex flex-wrap justify-end gap-2">{children}</div>;
}

interface FormDialogProps extends Omit<DialogProps, "children"> {
  submitLabel: string;
  danger?: boolean;
  /** Whether the page's server components are rendered again after a success. */
  refresh?: boolean;
  /** `opened` is the form as it was first shown, for `changedFields`. */
  onSubmit(form: FormData, opened: FormData): Promise<unknown>;
  children?: ReactNode;
}

/** Closes once `onSubmit` succeeds; a failure is shown at its field or above the buttons, and what was typed stays. */
export function FormDialog({
  submitLabel,
  danger,
  refresh,
  onSubmit,
  children,
  ...dialog
}: FormDialogProps): ReactNode {
  const { run, pending, error } = useAction({ refresh });
  const opened = useRef<FormData | null>(null);
  return (
    <Dialog {...dialog}>
      <form
        ref={(form) => {
          if (form) opened.current ??= new FormData(form);
        }}
        className="flex flex-col gap-4"
        onSubmit={async (event) => {
          event.preventDefault();
          // React bubbles events through portals, to any form that opened this dialog.
          event.stopPropagation();
          const form = new FormData(event.currentTarget);
          if (await run(() => onSubmit(form, opened.current ?? form), event.currentTarget)) dialog.onClose();
        }}
      >
        {children}
        <ErrorNotice error={error} />
        <DialogActions>
          <Button onClick={dialog.onClose}>Cancel</Button>
          <Button type="submit" variant={danger ? "danger" : "primary"} pending={pending}>
            {submitLabel}
          </Button>
        </DialogActions>
      </form>
    </Dialog>
  );
}
