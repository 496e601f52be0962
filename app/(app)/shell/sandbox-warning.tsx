import { ShieldOff } from "lucide-react";
import type { ReactNode } from "react";
import { Markdown } from "@/app/ui/markdown";

export function SandboxWarning({ problem, remedy }: { problem: string | null; remedy: string | null }): ReactNode {
  return (
    <details className="shrink-0 border-b border-hold-line bg-hold-soft px-4 py-2 text-[0.8125rem]">
      <summary className="flex items-start gap-2">
        <ShieldOff aria-hidden className="mt-0.5 size-4 shrink-0 text-hold" />
        <span>
          <strong className="font-medium">Commands run without a sandbox</strong>, so only an admin can approve them.{" "}
          <span className="link">How to mend it</span>
        </span>
      </summary>
      <div className="mt-1 pl-6 [&_.prose]:text-[0.8125rem]">
        <p>{problem}</p>
        <Markdown>{remedy ?? ""}</Markdown>
      </div>
    </details>
  );
}
