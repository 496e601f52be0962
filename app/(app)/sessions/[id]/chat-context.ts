import { createContext, use } from "react";
import type { PanelView } from "./panel/panel-view";

export type TurnAction = "retry" | "edit" | "undo";

/** What every row needs. It changes only with the session's settings, so that rows stay memoised while text streams. */
export interface ChatSetting {
  sessionId: string;
  isOwner: boolean;
  showsReasoning: boolean;
  openPanel(view: PanelView): void;
  changeLastTurn(action: TurnAction): void;
}

export const ChatContext = createContext<ChatSetting | null>(null);

export function useChat(): ChatSetting {
  const setting = use(ChatContext);
  if (!setting) throw new Error("useChat needs a ChatContext.");
  return setting;
}
