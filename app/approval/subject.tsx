import { EyeOff, RefreshCw, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { CodeBlock } from "@/app/ui/code";
import { DiffView } from "@/app/ui/diff-view";
import { hasHiddenText, type Range } from "@/app/ui/text-pieces";
import type { ApprovalRequest } from "@/lib/protocol/approvals";
import { HeldChanges } from "./changes/held-changes";
import { isOutgoing, Outgoing } from "./outgoing";
import { Scripts } from "./scripts";
import { Statement } from "./statement";
import { Uses } from "./uses";

const PROMINENT = "sm:[&_pre]:text-sm";

function shellOptions({ run_in_background, timeout }: ApprovalRequest["arguments"]): string | undefined {
  if (run_in_background) return "Keeps running in the background";
  return typeof timeout === "number" ? `May run for ${timeout} s` : undefined;
}

/** All that will run or change, with nothing clipped and nothing invisible. */
export function Subject({ runId, request }: { runId: string; request: ApprovalRequest }): ReactNode {
  const { tool, command, diff, highlights, dangers = [] } = request;
  if (request.staged && request.effects)
    return <HeldChanges runId={runId} request={request} effects={request.effects} />;
  if (diff) return <DiffView diff={diff} path={command} />;
  if (isOutgoing(request)) return <Outgoing call={request} />;
  if (tool === "sql") return <Statement request={request} />;
  if (tool === "remember") {
    const title = request.arguments.scope === "project" ? "For everyone in this project" : "For this person alone";
    return <CodeBlock code={command} title={title} reveal className={PROMINENT} />;
  }
  if (tool === "shell") {
    // Picking out the whole command would pick out nothing.
    const isPart = ({ start, end }: Range): boolean => end - start < command.trim().length;
    const options = shellOptions(request.arguments);
    return (
      <>
        <CodeBlock
          code={command}
          language="bash"
          marks={highlights.filter(isPart)}
          dangers={dangers.filter(isPart)}
          title={options}
          reveal
          className={PROMINENT}
        />
        {request.uses && <Uses uses={request.uses} />}
        {request.scripts && <Scripts scripts={request.scripts} />}
      </>
    );
  }
  const values = Object.values(request.arguments);
  if (values.length === 1 && values[0] === command) return <CodeBlock code={command} reveal className={PROMINENT} />;
  return <CodeBlock code={JSON.stringify(request.arguments, null, 2)} language="json" title={tool} reveal />;
}

function Warning({ icon: Icon, children }: { icon: typeof EyeOff; children: ReactNode }): ReactNode {
  return (
    <p className="flex gap-2 font-medium text-danger">
      <Icon aria-hidden className="mt-0.5 size-4 shrink-0" />
      <span className="min-w-0 first-letter:uppercase">{children}</span>
    </p>
  );
}

/** Why a person is asked, gravest first. The reason names the rule behind it, and quotes that rule's note. */
export function Reasons({ request }: { request: ApprovalRequest }): ReactNode {
  const { pattern_key, description, reason, command } = request;
  // The headline of held changes says why they wait, but not which rule asks.
  if (request.staged) return request.rule && <p className="text-muted wrap-anywhere">{reason}</p>;
  const dangerIsTheReason = pattern_key !== null && reason.startsWith(description);
  return (
    <div className="flex flex-col gap-1.5 wrap-anywhere">
      {request.asked_again && (
        <Warning icon={RefreshCw}>What this would do has changed since it was approved, so nothing was done.</Warning>
      )}
      {pattern_key && <Warning icon={TriangleAlert}>{dangerIsTheReason ? reason : description}</Warning>}
      {hasHiddenText(command) && <Warning icon={EyeOff}>It holds hidden characters, each marked above.</Warning>}
      {!dangerIsTheReason && <p className="text-muted">{reason}</p>}
    </div>
  );
}
