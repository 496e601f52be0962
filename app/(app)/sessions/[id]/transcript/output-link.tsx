import type { ReactNode } from "react";
import { useChat } from "@/app/(app)/sessions/[id]/chat-context";

export function OutputLink({ outputId, children }: { outputId: string; children: ReactNode }): ReactNode {
  const { sessionId } = useChat();
  return (
    <a
      href={`/v1/sessions/${sessionId}/outputs/${outputId}`}
      target="_blank"
      rel="noreferrer"
      className="link shrink-0"
    >
      {children}
    </a>
  );
}
