"use client";

import { X } from "lucide-react";
import { Tabs } from "radix-ui";
import { type ReactNode, useEffect, useRef } from "react";
import { IconButton } from "@/app/ui/button";
import type { Artifact } from "@/lib/protocol/events";
import { ArtifactsTab } from "./artifacts-tab";
import { ChangesTab } from "./changes-tab";
import { FilesTab } from "./files-tab";
import type { PanelView } from "./panel-view";

const TABS = [
  { kind: "artifacts", label: "Artifacts" },
  { kind: "files", label: "Workspace" },
  { kind: "changes", label: "Changes" },
] as const;

const CONTENT = "flex min-h-0 flex-1 flex-col -outline-offset-2 data-[state=inactive]:hidden";

interface SidePanelProps {
  sessionId: string;
  /** Oldest first. */
  artifacts: Artifact[];
  view: PanelView;
  onView(view: PanelView | null): void;
  /** Whether this person may restore files. */
  canChange: boolean;
}

export function SidePanel({ sessionId, artifacts, view, onView, canChange }: SidePanelProps): ReactNode {
  const panel = useRef<HTMLElement>(null);
  useEffect(() => {
    const opener = document.activeElement;
    panel.current?.focus();
    return () => {
      if (opener instanceof HTMLElement && document.activeElement === document.body) opener.focus();
    };
  }, []);

  /** The control that had focus is often gone after a click, and the keyboard must stay in the panel. */
  const keepFocus = (): void => {
    requestAnimationFrame(() => document.activeElement === document.body && panel.current?.focus());
  };

  return (
    <Tabs.Root
      asChild
      value={view.kind === "artifact" ? "artifacts" : view.kind}
      onValueChange={(kind) => onView({ kind: kind as (typeof TABS)[number]["kind"] })}
    >
      <aside
        ref={panel}
        tabIndex={-1}
        aria-label="Files"
        className="flex size-full min-w-0 flex-col bg-surface outline-none"
        onClick={keepFocus}
        onKeyDown={(event) => {
          if (event.key !== "Escape" || event.defaultPrevented) return;
          // Anywhere else on the page, Escape stops the run.
          event.preventDefault();
          event.stopPropagation();
          onView(null);
        }}
      >
        <div className="flex h-12 shrink-0 items-center justify-between border-b px-3">
          <Tabs.List aria-label="Kind of files" className="flex gap-1">
            {TABS.map(({ kind, label }) => (
              <Tabs.Trigger
                key={kind}
                value={kind}
                className="h-8 rounded-lg px-2.5 font-medium text-muted hover:text-ink data-[state=active]:bg-hover data-[state=active]:text-ink"
              >
                {label}
              </Tabs.Trigger>
            ))}
          </Tabs.List>
          <IconButton icon={X} label="Close panel" size="sm" onClick={() => onView(null)} />
        </div>
        <Tabs.Content value="artifacts" className={CONTENT}>
          <ArtifactsTab
            sessionId={sessionId}
            artifacts={artifacts}
            openId={view.kind === "artifact" ? view.id : null}
            onOpen={(id) => onView(id ? { kind: "artifact", id } : { kind: "artifacts" })}
          />
        </Tabs.Content>
        <Tabs.Content value="files" className={CONTENT}>
          <FilesTab sessionId={sessionId} />
        </Tabs.Content>
        <Tabs.Content value="changes" className={CONTENT}>
          {view.kind === "changes" && (
            <ChangesTab
              key={view.runId}
              sessionId={sessionId}
              runId={view.runId}
              onPick={(runId) => onView({ kind: "changes", runId })}
              canChange={canChange}
            />
          )}
        </Tabs.Content>
      </aside>
    </Tabs.Root>
  );
}
