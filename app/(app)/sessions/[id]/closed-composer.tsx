import { Download } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "@/app/ui/button";
import { ForkButton } from "./fork-button";
import { PatchDialog } from "./panel/patch-dialog";

// What stands in the composer's place when the session cannot be continued.

function Note({ text, children }: { text: string; children: ReactNode }): ReactNode {
  return (
    <div className="flex flex-wrap items-center gap-2 rounded-2xl border bg-sunken px-4 py-3">
      <p className="mr-2 min-w-0 flex-1 basis-64 text-muted wrap-anywhere">{text}</p>
      {children}
    </div>
  );
}

export function FollowingNote({ ownerName }: { ownerName: string }): ReactNode {
  return (
    <Note text={`${ownerName} shared this session. You can follow it live, but not change it.`}>
      <ForkButton>Continue in my own copy</ForkButton>
    </Note>
  );
}

export function LostWorkspaceNote({ hasClone }: { hasClone: boolean }): ReactNode {
  const [showsPatch, setShowsPatch] = useState(false);
  return (
    <Note text="This session's workspace has been removed, or is no longer open to you.">
      {hasClone && (
        <Button icon={Download} onClick={() => setShowsPatch(true)}>
          Changes as a patch
        </Button>
      )}
      <ForkButton>Continue without its files</ForkButton>
      {showsPatch && <PatchDialog onClose={() => setShowsPatch(false)} />}
    </Note>
  );
}
