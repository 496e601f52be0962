"use client";

import { Link2, Play } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { IntegrationMenu } from "@/app/(app)/admin/integration-menu";
import { api } from "@/app/ui/api";
import { Button } from "@/app/ui/button";
import { Dialog } from "@/app/ui/dialog";
import { MenuItem } from "@/app/ui/menu";
import { ErrorNotice } from "@/app/ui/notice";
import { useAction } from "@/app/ui/use-action";
import type { Schedule } from "@/lib/protocol/schedules";
import type { Choices } from "./choices";
import { ScheduleDialog } from "./schedule-dialog";
import { TriggerDialog } from "./trigger-dialog";

export function ScheduleActions({ schedule, choices }: { schedule: Schedule; choices: Choices }): ReactNode {
  const router = useRouter();
  const { run, pending, error, clearError } = useAction();
  const [showsTrigger, setShowsTrigger] = useState(false);
  const params = { id: schedule.id };

  async function runNow(): Promise<void> {
    const { session_id } = await api("POST /v1/schedules/:id/run", { params });
    router.push(`/sessions/${session_id}`);
  }

  return (
    <>
      <Button size="sm" icon={Play} pending={pending} onClick={() => run(runNow)}>
        Run now
      </Button>
      <IntegrationMenu
        item={schedule}
        setEnabled={(enabled) => api("PATCH /v1/schedules/:id", { params, body: { enabled } })}
        remove={() => api("DELETE /v1/schedules/:id", { params })}
        run={run}
        removalNote="Its history and trigger address go with it. The sessions that it started stay."
        editDialog={(close) => <ScheduleDialog schedule={schedule} choices={choices} onClose={close} />}
      >
        <MenuItem icon={Link2} onSelect={() => setShowsTrigger(true)}>
          Trigger address
        </MenuItem>
      </IntegrationMenu>
      {showsTrigger && <TriggerDialog schedule={schedule} onClose={() => setShowsTrigger(false)} />}
      {error && (
        <Dialog title="That did not work" onClose={clearError}>
          <ErrorNotice error={error} />
        </Dialog>
      )}
    </>
  );
}
