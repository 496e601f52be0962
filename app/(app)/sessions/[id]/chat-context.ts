import { createContext, use } from "react";
import type { Receipt } from "@/lib/transcript/receipts";
import type { PanelView } from "./panel/panel-view";

export type TurnAction = "retry" | "edit" | "undo";

/** What every row needs. It does not change during a run, so that rows stay memoised while text streams. */
export interface ChatSetting {
  sessionId: string;
  isOwner: boolean;
  /** For its owner, while its workspace is open to them. */
  canContinue: boolean;
  showsReasoning: boolean;
  /** Differs once a turn has begun or ended, or been undone or restored: what was read of the files may be stale. */
  revision: string | number;
  openPanel(view: PanelView): void;
  changeLastTurn(action: TurnAction): void;
  onDecided(receipts: Receipt[]): void;
}

export const ChatContext = createContext<ChatSetting | null>(null);

export function useChat(): ChatSetting {
  const setting = use(ChatContext);
  if (!setting) throw new Error("useChat needs a ChatContext.");
  return setting;
}
