import type { ReactNode } from "react";
import { plural } from "@/app/ui/format";
import { Markdown } from "@/app/ui/markdown";
import { Output } from "@/app/ui/output";
import { factsOf } from "@/lib/protocol/tools";
import type { CallItem, Item } from "@/lib/transcript/items";
import { outputOf, subjectOf } from "@/lib/transcript/words";
import { Marker } from "./markers";
import { ToolRow } from "./tool-row";

function Step({ item }: { item: Item }): ReactNode {
  if (item.kind === "assistant") return <Markdown>{item.text}</Markdown>;
  if (item.kind === "marker") return <Marker item={item} />;
  if (item.kind !== "call") return null;
  return (
    <div className="-my-1.5">
      <ToolRow call={item} />
    </div>
  );
}

/** A subagent's row says what it is doing now, and opens to its transcript. */
export function TaskRow({ call }: { call: CallItem }): ReactNode {
  const made = call.steps.filter((item) => item.kind === "call");
  const latest = call.status === "running" && made.at(-1);
  return (
    <>
      <ToolRow call={call}>
        <div className="flex flex-col gap-3 border-l-2 pl-3.5 text-sm">
          <p className="max-h-40 overflow-y-auto rounded-lg bg-sunken px-3 py-2 whitespace-pre-wrap wrap-anywhere">
            {String(call.arguments.prompt)}
          </p>
          {call.steps.map((item) => (
            <Step key={item.key} item={item} />
          ))}
          {call.status !== "ok" && <Output text={outputOf(call)} />}
        </div>
      </ToolRow>
      {latest && (
        <p className="mb-1 truncate pl-6 text-xs text-muted">
          {plural(made.length, "call")} · {factsOf(latest.name).label} {subjectOf(latest).slice(0, 200)}
        </p>
      )}
    </>
  );
}
