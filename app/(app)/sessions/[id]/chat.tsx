"use client";

import { MessageSquareOff } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import type { RefusedModes } from "@/app/(app)/composer/modes";
import { useActivity } from "@/app/(app)/shell/activity";
import { useViewer } from "@/app/(app)/shell/shell";
import { cn } from "@/app/ui/cn";
import { EmptyState } from "@/app/ui/sections";
import type { Model } from "@/lib/protocol/models";
import type { Session } from "@/lib/protocol/sessions";
import type { Transcript } from "@/lib/transcript/transcript";
import { ChatContext, type TurnAction } from "./chat-context";
import { ChatHeader } from "./chat-header";
import { FollowingNote, LostWorkspaceNote } from "./closed-composer";
import { DecisionNotices, useLateDecisions } from "./decision-notices";
import { Attached } from "./linked-artifacts";
import { SidePanel } from "./panel/side-panel";
import { usePanelView } from "./panel/use-panel-view";
import { RunningJobs } from "./running-jobs";
import { SessionComposer } from "./session-composer";
import { StatusLine } from "./status-line";
import { PinnedTodos } from "./todos";
import { TranscriptView } from "./transcript/transcript-view";
import { TurnChange } from "./turn-change";
import { useLiveSession } from "./use-live-session";

interface ChatProps {
  initialSession: Session;
  initialTranscript: Transcript;
  hasClone: boolean;
  models: Model[];
  refusedModes: RefusedModes;
}

export function Chat({ initialSession, initialTranscript, hasClone, models, refusedModes }: ChatProps): ReactNode {
  const { session, transcript, connection, fetchEarlier } = useLiveSession(initialSession, initialTranscript);
  const [view, setView] = usePanelView();
  const [turnAction, setTurnAction] = useState<TurnAction | null>(null);
  const { late, onDecided } = useLateDecisions();
  const isOwner = useViewer().id === session.owner.id;
  const workspace = useActivity().workspaces.find(({ id }) => id === session.workspace_id);
  const canContinue = isOwner && (!session.workspace_id || workspace !== undefined);
  const artifacts = useMemo(() => transcript.artifacts.map(({ artifact }) => artifact), [transcript.artifacts]);
  const revision = transcript.run?.id ?? transcript.lastEventId;
  const setting = useMemo(
    () => ({
      sessionId: session.id,
      isOwner,
      canContinue,
      showsReasoning: session.reasoning === "shown",
      revision,
      openPanel: setView,
      changeLastTurn: setTurnAction,
      onDecided,
    }),
    [session.id, session.reasoning, isOwner, canContinue, revision, setView, onDecided],
  );

  const known = [...transcript.opening, ...transcript.items];
  const gone = connection === "gone";
  const header = (
    <ChatHeader
      session={session}
      transcript={transcript}
      workspace={workspace}
      panelOpen={view !== null}
      onClosePanel={() => setView(null)}
    />
  );

  return (
    <ChatContext value={setting}>
      <Attached value={transcript.artifacts}>
        <div className="flex min-h-0 flex-1">
          <div className={cn("flex min-w-0 flex-1 flex-col", view && !gone && "max-lg:hidden")}>
            {header}
            {gone ? (
              <div className="m-auto p-4">
                <EmptyState icon={MessageSquareOff} title="This session is no longer available">
                  It was deleted, or its owner stopped sharing it.
                </EmptyState>
              </div>
            ) : (
              <>
                <DecisionNotices items={transcript.items} late={late} onDismiss={() => onDecided([])} />
                <TranscriptView transcript={transcript} fetchEarlier={fetchEarlier} />
                <div className="mx-auto flex w-full max-w-3xl flex-col gap-2 px-3 pb-3 sm:px-4 sm:pb-4 short:gap-1 short:pb-1.5">
                  <StatusLine transcript={transcript} connection={connection} />
                  <RunningJobs items={known} />
                  <PinnedTodos items={known} />
                  {canContinue ? (
                    <SessionComposer
                      session={session}
                      transcript={transcript}
                      models={models}
                      refusedModes={refusedModes}
                    />
                  ) : isOwner ? (
                    <LostWorkspaceNote hasClone={hasClone} />
                  ) : (
                    <FollowingNote ownerName={session.owner.name} />
                  )}
                </div>
              </>
            )}
          </div>
          {view && !gone && (
            <div className="min-w-0 flex-1 lg:max-w-[46%] lg:border-l">
              <SidePanel
                sessionId={session.id}
                artifacts={artifacts}
                view={view}
                onView={setView}
                canChange={canContinue}
              />
            </div>
          )}
        </div>
        {turnAction && <TurnChange action={turnAction} items={known} onClose={() => setTurnAction(null)} />}
      </Attached>
    </ChatContext>
  );
}
