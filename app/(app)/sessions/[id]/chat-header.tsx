import {
  Download,
  Ellipsis,
  Folder,
  FolderOpen,
  FolderPlus,
  FoldVertical,
  GitPullRequest,
  ScrollText,
  Share2,
  Users,
} from "lucide-react";
import Link from "next/link";
import { type ReactNode, useState } from "react";
import { NewProjectDialog } from "@/app/(app)/projects/new-project";
import { SessionMenu } from "@/app/(app)/shell/session-menu";
import { titleOf } from "@/app/(app)/shell/session-pages";
import { SidebarDrawer } from "@/app/(app)/shell/shell";
import { api, urlOf } from "@/app/ui/api";
import { Badge } from "@/app/ui/badge";
import { IconButton } from "@/app/ui/button";
import { Menu, MenuItem } from "@/app/ui/menu";
import { ErrorNotice } from "@/app/ui/notice";
import { useAction } from "@/app/ui/use-action";
import { TOUR_MODEL } from "@/lib/protocol/models";
import type { Session } from "@/lib/protocol/sessions";
import type { WorkspaceInfo } from "@/lib/protocol/workspaces";
import type { Transcript } from "@/lib/transcript/transcript";
import { useChat } from "./chat-context";
import { InstructionsDialog } from "./instructions-dialog";
import { PullRequestDialog } from "./pull-request-dialog";
import { ShareDialog } from "./share-dialog";

interface ChatHeaderProps {
  session: Session;
  transcript: Transcript;
  workspace: WorkspaceInfo | undefined;
  panelOpen: boolean;
  onClosePanel(): void;
}

/** Clicks a link, because setting `location` would make the browser close the page's streams. */
function download(href: string): void {
  Object.assign(document.createElement("a"), { href, download: "" }).click();
}

function WorkspaceBadge({ workspace, branch }: { workspace: WorkspaceInfo; branch: string | null }): ReactNode {
  const { id, name, project } = workspace;
  const badge = (
    <Badge title={`${project ? "Project" : "Workspace"}: ${name}${branch ? `, from the branch ${branch}` : ""}`}>
      <Folder aria-hidden />
      <span className="max-w-16 truncate sm:max-w-40">{name}</span>
    </Badge>
  );
  if (!project) return badge;
  return (
    <Link href={`/projects/${id}`} prefetch={false} className="flex rounded-full hover:opacity-80">
      {badge}
    </Link>
  );
}

export function ChatHeader({ session, transcript, workspace, panelOpen, onClosePanel }: ChatHeaderProps): ReactNode {
  const { isOwner, canContinue, openPanel } = useChat();
  const [dialog, setDialog] = useState<"share" | "propose" | "instructions" | "keep" | null>(null);
  const close = (): void => setDialog(null);
  const { run, error } = useAction({ refresh: false });
  const params = { id: session.id };
  const trigger = <IconButton icon={Ellipsis} label="Session actions" />;
  const exportItem = (
    <MenuItem icon={Download} onSelect={() => download(urlOf("GET /v1/sessions/:id/export", { params }))}>
      Export as Markdown
    </MenuItem>
  );

  return (
    <>
      <title>{`${titleOf(session)} · Holdpoint`}</title>
      <header className="flex h-12 shrink-0 items-center gap-1 border-b px-2 md:pl-5">
        <SidebarDrawer />
        <h1 className="truncate font-medium">{titleOf(session)}</h1>
        <span className="mr-auto ml-1.5 flex gap-1.5">
          {workspace && <WorkspaceBadge workspace={workspace} branch={session.branch} />}
          {session.model === TOUR_MODEL && <Badge tone="accent">Scripted</Badge>}
          {session.shared && (
            <Badge>
              <Users aria-hidden />
              Shared
            </Badge>
          )}
        </span>
        {isOwner && workspace?.kind === "git" && !workspace.read_only && (
          <IconButton
            icon={GitPullRequest}
            label="Open a pull request"
            disabled={transcript.run !== null}
            onClick={() => setDialog("propose")}
          />
        )}
        <IconButton
          icon={FolderOpen}
          label="Files"
          aria-pressed={panelOpen}
          className="aria-pressed:bg-hover"
          onClick={() =>
            panelOpen ? onClosePanel() : openPanel({ kind: transcript.artifacts.length > 0 ? "artifacts" : "files" })
          }
        />
        {isOwner ? (
          <SessionMenu session={session} trigger={trigger}>
            <MenuItem icon={Share2} onSelect={() => setDialog("share")}>
              Share
            </MenuItem>
            <MenuItem icon={ScrollText} onSelect={() => setDialog("instructions")}>
              Instructions
            </MenuItem>
            {!session.workspace_id && (
              <MenuItem
                icon={FolderPlus}
                hint="Later sessions can work on these files."
                disabled={transcript.run !== null}
                onSelect={() => setDialog("keep")}
              >
                Keep as a project
              </MenuItem>
            )}
            {exportItem}
            <MenuItem
              icon={FoldVertical}
              hint="Frees the model's context. You still see everything."
              disabled={!canContinue || transcript.run !== null || transcript.items.length === 0}
              onSelect={() => run(() => api("POST /v1/sessions/:id/compact", { params }))}
            >
              Summarise earlier messages
            </MenuItem>
          </SessionMenu>
        ) : (
          <Menu trigger={trigger}>{exportItem}</Menu>
        )}
      </header>
      {!transcript.run && <ErrorNotice error={error} className="rounded-none" />}
      {dialog === "propose" && <PullRequestDialog session={session} onClose={close} />}
      {dialog === "share" && <ShareDialog session={session} onClose={close} />}
      {dialog === "instructions" && <InstructionsDialog session={session} onClose={close} />}
      {dialog === "keep" && <NewProjectDialog from={session} onClose={close} />}
    </>
  );
}
