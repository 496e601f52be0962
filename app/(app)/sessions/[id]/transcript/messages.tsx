import { Brain, Paperclip } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useChat } from "@/app/(app)/sessions/[id]/chat-context";
import { ReplyLinks } from "@/app/(app)/sessions/[id]/linked-artifacts";
import { urlOf } from "@/app/ui/api";
import { CopyButton } from "@/app/ui/copy-button";
import { Markdown } from "@/app/ui/markdown";
import { formatBytes } from "@/lib/protocol/files";
import { cutTo } from "@/lib/text/cut";
import type { AssistantItem, UserItem } from "@/lib/transcript/items";
import { Fold } from "./fold";

const PREVIEW_CHARS = 1500;
const ON_HOVER = "opacity-0 group-hover/message:opacity-100 focus-visible:opacity-100";

export function UserMessage({ item, note }: { item: UserItem; note?: string }): ReactNode {
  const [whole, setWhole] = useState(item.text.length <= PREVIEW_CHARS);
  return (
    <div className="group/message mt-4 mb-2 flex flex-col items-end gap-1.5 first:mt-0">
      {item.attachments.length > 0 && (
        <div className="flex max-w-full flex-wrap justify-end gap-1.5">
          {item.attachments.map(({ id, filename, size }) => (
            <a
              key={id}
              href={urlOf("GET /v1/files/:id", { params: { id } })}
              download
              className="flex min-w-0 items-center gap-1.5 rounded-lg border bg-surface px-2.5 py-1.5 text-[0.8125rem] hover:bg-hover"
            >
              <Paperclip aria-hidden className="size-3.5 shrink-0 text-muted" />
              <span className="truncate">{filename}</span>
              <span className="shrink-0 text-muted">{formatBytes(size)}</span>
            </a>
          ))}
        </div>
      )}
      <div hidden={!/\S/.test(item.text)} className="flex max-w-full items-end gap-1 sm:max-w-[88%]">
        <CopyButton text={item.text} label="Copy message" className={ON_HOVER} />
        <p
          dir="auto"
          className="min-w-0 rounded-2xl rounded-br-md bg-hover px-4 py-2.5 text-[0.9375rem] leading-relaxed whitespace-pre-wrap wrap-anywhere"
        >
          {whole ? item.text : `${cutTo(PREVIEW_CHARS, item.text)} `}
          {!whole && (
            <button type="button" className="link" onClick={() => setWhole(true)}>
              Show all
            </button>
          )}
        </p>
      </div>
      {note && <p className="text-xs text-muted">{note}</p>}
    </div>
  );
}

export function AssistantMessage({ item: { runId, text, reasoning, status } }: { item: AssistantItem }): ReactNode {
  const { showsReasoning } = useChat();
  const streaming = status === "streaming";
  const line = (
    <>
      <Brain aria-hidden />
      {streaming && !text ? "Thinking…" : "Reasoning"}
    </>
  );
  return (
    <>
      {showsReasoning && reasoning && (
        <div className="-my-1">
          <Fold line={line}>
            <div className="border-l-2 pl-3 text-muted [&_.prose]:text-sm">
              <Markdown streaming={streaming}>{reasoning}</Markdown>
            </div>
          </Fold>
        </div>
      )}
      {/\S/.test(text) && (
        <div className="group/message relative">
          <ReplyLinks runId={runId}>
            <Markdown streaming={status !== "complete"}>{text}</Markdown>
          </ReplyLinks>
          {status === "interrupted" && <p className="mt-1 text-xs text-muted">This message was cut short.</p>}
          {!streaming && (
            <CopyButton
              text={text}
              label="Copy reply"
              className={`absolute -right-3 -bottom-3 z-10 border bg-surface ${ON_HOVER}`}
            />
          )}
        </div>
      )}
    </>
  );
}
