import { type ReactNode, useEffect, useEffectEvent } from "react";
import { Composer, focusComposer } from "@/app/(app)/composer/composer";
import type { RefusedModes } from "@/app/(app)/composer/modes";
import { ModelPicker, ModePicker } from "@/app/(app)/composer/pickers";
import { openFirstCard } from "@/app/approval/card-view";
import { api } from "@/app/ui/api";
import { MenuChoices, MenuSeparator } from "@/app/ui/menu";
import { ErrorNotice } from "@/app/ui/notice";
import { useAction } from "@/app/ui/use-action";
import { effortSchema } from "@/lib/protocol/common";
import type { Model } from "@/lib/protocol/models";
import type { Session } from "@/lib/protocol/sessions";
import { openQuestion, waitsForPerson } from "@/lib/transcript/items";
import type { Transcript } from "@/lib/transcript/transcript";
import { ContextMeter } from "./context-meter";
import { useSend } from "./use-send";
import { useSessionChanges } from "./use-session-changes";

const REASONING = [
  { value: "shown", label: "Shown" },
  { value: "hidden", label: "Hidden" },
] as const;

const EFFORTS = [
  { value: "", label: "The model's own" },
  { value: "none", label: "None" },
  { value: "minimal", label: "Minimal" },
  { value: "low", label: "Low" },
  { value: "medium", label: "Medium" },
  { value: "high", label: "High" },
  { value: "xhigh", label: "Highest" },
] as const;

interface SessionComposerProps {
  session: Session;
  transcript: Transcript;
  models: Model[];
  refusedModes: RefusedModes;
}

export function SessionComposer({ session, transcript, models, refusedModes }: SessionComposerProps): ReactNode {
  const send = useSend(session.id, transcript);
  const { change, error } = useSessionChanges(session.id);
  const stopping = useAction({ refresh: false });
  const runId = transcript.run?.id;
  const stop = runId
    ? () => void stopping.run(() => api("POST /v1/runs/:id/stop", { params: { id: runId } }))
    : undefined;
  const duringRun = openQuestion(transcript.items) ? "Answer the question" : "Steer the agent";

  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (event.defaultPrevented || event.isComposing || event.repeat || !(event.target instanceof Element)) return;
    if (event.key === "ArrowUp" && event.altKey && transcript.items.some(waitsForPerson)) {
      event.preventDefault();
      openFirstCard();
    }
    if (event.key !== "Escape") return;
    // Escape stops the run, except on a card, where it returns to the composer, and in a menu, dialog or panel.
    if (event.target.closest("[data-waiting], [data-deciding]")) focusComposer();
    else if (!event.target.closest("nav, aside, [role=dialog], [role=menu]")) stop?.();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => onKeyDown(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);

  return (
    <>
      <ErrorNotice error={error ?? (runId && stopping.error)} />
      <Composer
        draftKey={session.id}
        place={{ session_id: session.id }}
        placeholder={runId ? duringRun : "Reply"}
        onSend={send}
        onStop={stop}
      >
        <ModePicker mode={session.mode} refused={refusedModes} onChange={(mode) => change({ mode })} />
        <ModelPicker model={session.model} models={models} onChange={(model) => change({ model })}>
          {models.length > 0 && <MenuSeparator />}
          <MenuChoices
            label="Reasoning"
            value={session.reasoning}
            choices={REASONING}
            onChange={(reasoning) => change({ reasoning })}
          />
          <MenuSeparator />
          <MenuChoices
            label="Reasoning effort"
            value={session.effort ?? ""}
            choices={EFFORTS}
            onChange={(effort) => change({ effort: effortSchema.safeParse(effort).data ?? null })}
          />
        </ModelPicker>
        <ContextMeter transcript={transcript} />
      </Composer>
    </>
  );
}
