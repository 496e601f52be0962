"use client";

import { Check, Copy } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { IconButton } from "./button";

async function copy(text: string): Promise<void> {
  if (window.isSecureContext) return navigator.clipboard.writeText(text);
  // A server reached over plain HTTP gets no clipboard API.
  const fill = (event: ClipboardEvent): void => {
    event.preventDefault();
    event.clipboardData?.setData("text/plain", text);
  };
  document.addEventListener("copy", fill, { once: true });
  document.execCommand("copy");
}

interface CopyButtonProps {
  text: string;
  label?: string;
  className?: string;
}

export function CopyButton({ text, label = "Copy", className }: CopyButtonProps): ReactNode {
  const [outcome, setOutcome] = useState<"Copied" | "The browser refused to copy" | null>(null);
  useEffect(() => {
    if (!outcome) return;
    const timer = setTimeout(() => setOutcome(null), 1500);
    return () => clearTimeout(timer);
  }, [outcome]);

  return (
    <IconButton
      icon={outcome === "Copied" ? Check : Copy}
      label={outcome ?? label}
      size="sm"
      className={className}
      onClick={() =>
        copy(text).then(
          () => setOutcome("Copied"),
          () => setOutcome("The browser refused to copy"),
        )
      }
    />
  );
}
