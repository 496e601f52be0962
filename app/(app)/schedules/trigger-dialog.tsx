import { type ReactNode, useState } from "react";
import { api } from "@/app/ui/api";
import { Button } from "@/app/ui/button";
import { Dialog, DialogActions } from "@/app/ui/dialog";
import { ErrorNotice } from "@/app/ui/notice";
import { SecretDialog } from "@/app/ui/secret-dialog";
import { useAction } from "@/app/ui/use-action";
import type { Schedule } from "@/lib/protocol/schedules";

export function TriggerDialog({ schedule, onClose }: { schedule: Schedule; onClose(): void }): ReactNode {
  const { run, pending, error } = useAction();
  const [url, setUrl] = useState<string | null>(null);
  const params = { id: schedule.id };
  const issue = () => run(async () => setUrl((await api("POST /v1/schedules/:id/trigger", { params })).url));
  const remove = () => run(() => api("DELETE /v1/schedules/:id/trigger", { params }).then(onClose));

  if (url) {
    const description = "POST to it to start a run. Whoever has it can, so keep it as a secret. It is not shown again.";
    return <SecretDialog title="Copy the trigger address" description={description} secret={url} onClose={onClose} />;
  }
  return (
    <Dialog
      title="Trigger address"
      description={`CI or an alert can start ${schedule.name} by posting to a secret address. What it posts reaches the agent as a file.`}
      onClose={onClose}
    >
      {schedule.has_trigger && <p>It has one. Replacing or removing it stops the present one at once.</p>}
      <ErrorNotice error={error} />
      <DialogActions>
        <Button onClick={onClose}>Cancel</Button>
        {schedule.has_trigger && (
          <Button disabled={pending} onClick={remove}>
            Remove it
          </Button>
        )}
        <Button variant="primary" pending={pending} onClick={issue}>
          {schedule.has_trigger ? "Replace it" : "Make one"}
        </Button>
      </DialogActions>
    </Dialog>
  );
}
