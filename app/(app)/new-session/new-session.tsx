"use client";

import { Bug, FileSpreadsheet, Folder, Map as MapIcon } from "lucide-react";
import Link from "next/link";
import { type ReactNode, useState } from "react";
import { Composer, focusComposer } from "@/app/(app)/composer/composer";
import type { RefusedModes } from "@/app/(app)/composer/modes";
import { ModelPicker, ModePicker, Picker } from "@/app/(app)/composer/pickers";
import { changeDraft, useDraft } from "@/app/(app)/composer/use-draft";
import { useActivity } from "@/app/(app)/shell/activity";
import { useViewer } from "@/app/(app)/shell/shell";
import { buttonClass } from "@/app/ui/button";
import { LogoMark } from "@/app/ui/logo";
import { MenuChoices } from "@/app/ui/menu";
import { Notice } from "@/app/ui/notice";
import type { Mode } from "@/lib/protocol/common";
import type { Model } from "@/lib/protocol/models";
import type { WorkspaceInfo } from "@/lib/protocol/workspaces";
import { BranchField } from "./branch-field";
import { TourOffer } from "./tour-offer";
import { useNextWorkspace } from "./use-next-workspace";
import { useStartSession } from "./use-start-session";

const PRIVATE_FOLDER = { value: "", label: "Private folder", hint: "Empty, and only for this session." };

const STARTERS = [
  {
    icon: FileSpreadsheet,
    label: "Report on a spreadsheet",
    text: "Summarise the attached spreadsheet in a short report that I can download.",
  },
  { icon: Bug, label: "Fix a failing test", text: "Run the tests, find out why they fail, and fix the cause." },
  { icon: MapIcon, label: "Explain a codebase", text: "Explain how the code in this workspace is laid out." },
];

interface NewSessionProps {
  models: Model[];
  refusedModes: RefusedModes;
  defaultMode: Mode;
  startTour: boolean;
}

function describeWorkspace({ kind, owner, read_only }: WorkspaceInfo, viewerId: string): string {
  const project = owner && `${owner.id === viewerId ? "Your" : `${owner.name}'s`} project, whose files last`;
  const offered = kind === "git" ? "Your own clone of a repository" : "A shared directory on the server";
  return `${project ?? offered}${read_only ? ", read-only" : ""}.`;
}

function NoModel({ isAdmin }: { isAdmin: boolean }): ReactNode {
  const connect = (
    <Link href="/admin/models" className={buttonClass({ variant: "primary", size: "sm" })}>
      Connect a model
    </Link>
  );
  return (
    <Notice tone="hold" title="No model is connected yet" action={isAdmin && connect}>
      {isAdmin ? "The tour works without one." : "Ask an admin to connect one. The tour works without it."}
    </Notice>
  );
}

export function NewSession({ models, refusedModes, defaultMode, startTour }: NewSessionProps): ReactNode {
  const viewer = useViewer();
  const { workspaces } = useActivity();
  const startSession = useStartSession();
  const [mode, setMode] = useState(defaultMode);
  const draftKey = `new:${viewer.id}`;
  // The model and workspace are remembered. The mode is not, so that leaving the team's default is always a choice.
  const [lastModel, setModel] = useDraft(`${draftKey}:model`);
  const [lastWorkspaceId, setWorkspaceId] = useNextWorkspace();
  const model = models.find(({ id }) => id === lastModel)?.id ?? null;

  const places = workspaces.map((one) => ({ value: one.id, label: one.name, hint: describeWorkspace(one, viewer.id) }));
  const place = places.find(({ value }) => value === lastWorkspaceId) ?? PRIVATE_FOLDER;

  const [branch, setBranch] = useState("");
  const hasBranches = workspaces.some(({ id, kind }) => id === place.value && kind === "git");

  function suggest(text: string): void {
    changeDraft(draftKey, (draft) =>
      draft.trim() && !STARTERS.some((starter) => starter.text === draft) ? `${draft}\n${text}` : text,
    );
    focusComposer();
  }

  return (
    <div className="m-auto flex w-full max-w-2xl flex-col gap-5 px-4 pt-8 pb-[12dvh]">
      <div className="mb-1 text-center text-balance">
        <LogoMark className="mx-auto size-10" />
        <h1 className="mt-4 text-2xl font-semibold tracking-tight">What shall we work on?</h1>
        <p className="mt-1.5 text-muted">The agent runs commands and edits files. Anything risky waits for a person.</p>
      </div>
      {models.length === 0 && <NoModel isAdmin={viewer.role === "admin"} />}
      <Composer
        draftKey={draftKey}
        place={{ workspace_id: place.value || undefined }}
        placeholder="Describe a task, or drop in a file"
        disabled={models.length === 0}
        onSend={(...message) =>
          startSession(
            { mode, model, workspace_id: place.value || null, branch: (hasBranches && branch.trim()) || null },
            ...message,
          )
        }
      >
        <Picker name="Workspace" value={place.label} icon={Folder}>
          <MenuChoices
            label="Workspace"
            value={place.value}
            choices={[PRIVATE_FOLDER, ...places]}
            onChange={setWorkspaceId}
          />
        </Picker>
        {hasBranches && <BranchField value={branch} onChange={setBranch} />}
        <ModePicker mode={mode} refused={refusedModes} onChange={setMode} />
        {models.length > 0 && <ModelPicker model={model} models={models} onChange={setModel} />}
      </Composer>
      {models.length > 0 && (
        <div className="flex flex-wrap justify-center gap-2">
          {STARTERS.map(({ icon: Icon, label, text }) => (
            <button
              key={label}
              type="button"
              onClick={() => suggest(text)}
              className="flex items-center gap-2 rounded-full border px-3 py-1.5 text-[0.8125rem] text-muted hover:bg-hover hover:text-ink"
            >
              <Icon aria-hidden className="size-3.5" />
              {label}
            </button>
          ))}
        </div>
      )}
      <div className="mt-6">
        <TourOffer startAtOnce={startTour} isGuarded={!refusedModes.guarded} />
      </div>
    </div>
  );
}
