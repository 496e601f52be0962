import type { ReactNode } from "react";
import { CopyButton } from "@/app/ui/copy-button";
import { Dialog } from "@/app/ui/dialog";
import { Input, Switch } from "@/app/ui/field";
import { ErrorNotice } from "@/app/ui/notice";
import type { Session } from "@/lib/protocol/sessions";
import { useSessionChanges } from "./use-session-changes";

export function ShareDialog({ session, onClose }: { session: Session; onClose(): void }): ReactNode {
  const { change, error } = useSessionChanges(session.id);
  const link = `${location.origin}/sessions/${session.id}`;
  return (
    <Dialog title="Share this session" onClose={onClose}>
      <Switch
        label="Share with the team"
        hint="Everyone with an account can read it as it happens and download its files. Only you can write in it."
        checked={session.shared}
        onChange={({ target }) => change({ shared: target.checked })}
      />
      {session.shared && (
        <div className="flex items-center gap-2">
          <Input readOnly aria-label="Link" value={link} onFocus={({ target }) => target.select()} />
          <CopyButton text={link} label="Copy link" />
        </div>
      )}
      <ErrorNotice error={error} />
    </Dialog>
  );
}
