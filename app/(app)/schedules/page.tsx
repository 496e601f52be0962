import { CalendarClock } from "lucide-react";
import type { ReactNode } from "react";
import { currentActor } from "@/app/current-actor";
import { EmptyState, Page } from "@/app/ui/sections";
import { listSchedules } from "@/lib/services/schedules/schedules";
import { loadChoices } from "./choices";
import { ScheduleCard } from "./schedule-card";
import { NewScheduleButton } from "./schedule-dialog";

export const metadata = { title: "Schedules" };

export default async function SchedulesPage(): Promise<ReactNode> {
  const actor = await currentActor();
  const [{ schedules }, choices] = await Promise.all([listSchedules(actor, { limit: 1000 }), loadChoices(actor)]);
  return (
    <Page
      title="Schedules"
      description="Work that starts by the clock, or when CI calls. Anything risky still waits for you."
      actions={<NewScheduleButton choices={choices} />}
      narrow
    >
      {schedules.length === 0 && (
        <EmptyState icon={CalendarClock} title="No schedules yet">
          Have the morning's report written, or the night's failures looked into, before you arrive.
        </EmptyState>
      )}
      <div className="flex flex-col gap-4">
        {schedules.map((schedule) => (
          <ScheduleCard key={schedule.id} schedule={schedule} choices={choices} />
        ))}
      </div>
    </Page>
  );
}
