import type { ReactNode } from "react";
import { TodoList } from "@/app/(app)/sessions/[id]/todos";
import { FileList } from "@/app/approval/changes/file-list";
import { isOutgoing, Outgoing } from "@/app/approval/outgoing";
import { RuleText } from "@/app/approval/rule-text";
import { CodeBlock } from "@/app/ui/code";
import { DiffView } from "@/app/ui/diff-view";
import { Output } from "@/app/ui/output";
import { settledChanges } from "@/lib/transcript/changes";
import type { CallItem } from "@/lib/transcript/items";
import { outputOf, subjectOf } from "@/lib/transcript/words";
import { OutputLink } from "./output-link";

function Request({ call }: { call: CallItem }): ReactNode {
  const subject = subjectOf(call);
  const shown = { ...call.approvals.at(-1)?.request, tool: call.name, arguments: call.arguments };
  if (isOutgoing(shown, call.allowedBy !== null)) return <Outgoing call={shown} />;
  if (call.name === "shell" && subject) return <CodeBlock code={subject} language="bash" reveal />;
  if (call.name === "sql" && subject)
    return <CodeBlock code={subject} language="sql" title={`On ${call.arguments.connection}`} reveal />;
  return <CodeBlock code={JSON.stringify(call.arguments, null, 2)} language="json" reveal />;
}

export function ToolDetails({ call }: { call: CallItem }): ReactNode {
  const { details, allowedBy, status } = call;
  if (details.todos) return <TodoList todos={details.todos} />;
  const diff = details.diff ?? call.approvals.at(-1)?.request.diff;
  const changes = settledChanges(call);

  return (
    <>
      {diff ? <DiffView diff={diff} path={subjectOf(call)} /> : <Request call={call} />}
      {!(diff && status === "ok") && <Output text={outputOf(call)} />}
      {changes?.landed === false && !diff && <p className="text-xs text-muted">These changes were discarded:</p>}
      {changes && !diff && <FileList effects={changes.effects} />}
      <p className="flex flex-wrap gap-x-4 gap-y-1 text-xs text-muted empty:hidden">
        {allowedBy &&
          call.approvals.length === 0 &&
          (allowedBy.rule ? <RuleText rule={allowedBy.rule} /> : <span>Ran without asking. {allowedBy.reason}</span>)}
        {details.output_id && <OutputLink outputId={details.output_id}>Open the whole output</OutputLink>}
      </p>
    </>
  );
}
