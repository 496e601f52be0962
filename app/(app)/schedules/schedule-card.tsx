import Link from "next/link";
import type { ReactNode } from "react";
import { MODES } from "@/app/(app)/composer/modes";
import { Badge } from "@/app/ui/badge";
import { Notice } from "@/app/ui/notice";
import { Card } from "@/app/ui/sections";
import { Time } from "@/app/ui/time";
import { formatCost } from "@/lib/protocol/cost";
import type { Schedule } from "@/lib/protocol/schedules";
import type { Choices } from "./choices";
import { FiringStatus } from "./history";
import { NextTimes } from "./next-times";
import { ScheduleActions } from "./schedule-actions";

function LastFiring({ schedule: { id, last_firing: last } }: { schedule: Schedule }): ReactNode {
  if (!last) return <p className="border-t pt-3 text-muted">It has not run yet.</p>;
  return (
    <p className="flex flex-wrap items-center gap-x-2 gap-y-1 border-t pt-3 text-muted">
      <FiringStatus firing={last} /> <Time value={last.created_at} />
      <span className="ml-auto flex gap-4 font-medium text-accent *:hover:underline">
        {last.session_id && (
          <Link href={`/sessions/${last.session_id}`} prefetch={false}>
            Open
          </Link>
        )}
        <Link href={`/schedules/${id}`} prefetch={false}>
          History
        </Link>
      </span>
    </p>
  );
}

/** Where it is `alone`, it shows all of its task, and leaves its last firing to the history. */
export function ScheduleCard(props: { schedule: Schedule; choices: Choices; alone?: boolean }): ReactNode {
  const { schedule, choices, alone } = props;
  const { name, input, description, timezone, next_times, enabled, paused_reason, has_trigger } = schedule;
  const facts = [
    description ? `${description} (${timezone.replaceAll("_", " ")})` : "No timetable",
    has_trigger && "Has a trigger address",
    choices.workspaces.find(({ id }) => id === schedule.workspace_id)?.name,
    MODES[schedule.mode].label,
    schedule.budget !== null && `Up to ${formatCost(schedule.budget)} a run`,
  ];
  return (
    <Card role="group" aria-label={name} className="flex flex-col gap-3">
      <div className="flex flex-wrap items-start gap-x-4 gap-y-2">
        <div className="min-w-0 flex-1 basis-56 wrap-anywhere">
          <h2 className="font-semibold">
            {name}{" "}
            {!enabled && <Badge tone={paused_reason ? "hold" : "neutral"}>{paused_reason ? "Paused" : "Off"}</Badge>}
          </h2>
          <p className="mt-0.5 text-muted">{facts.filter(Boolean).join(" · ")}</p>
        </div>
        <div className="flex items-center gap-1">
          <ScheduleActions schedule={schedule} choices={choices} />
        </div>
      </div>
      {paused_reason && <Notice tone="hold">{paused_reason} Turn it on again once that is mended.</Notice>}
      <p className={`whitespace-pre-wrap wrap-anywhere ${alone ? "" : "line-clamp-2"}`}>{input}</p>
      {next_times.length > 0 && (
        <div className="flex flex-wrap items-baseline gap-2 text-muted">
          Next <NextTimes times={next_times} timeZone={timezone} />
        </div>
      )}
      {!alone && <LastFiring schedule={schedule} />}
    </Card>
  );
}
