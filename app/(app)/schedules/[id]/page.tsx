import Link from "next/link";
import { notFound, redirect } from "next/navigation";
import type { ReactNode } from "react";
import { loadChoices } from "@/app/(app)/schedules/choices";
import { History } from "@/app/(app)/schedules/history";
import { ScheduleCard } from "@/app/(app)/schedules/schedule-card";
import { currentActor } from "@/app/current-actor";
import { buttonClass } from "@/app/ui/button";
import { Page, Section } from "@/app/ui/sections";
import { idSchema } from "@/lib/protocol/common";
import { isAppError } from "@/lib/protocol/errors";
import { SCHEDULE_LIMITS } from "@/lib/protocol/schedules";
import { getSchedule, listFirings } from "@/lib/services/schedules/schedules";

export const metadata = { title: "Schedule" };

const ROWS = 50;

interface Props {
  params: Promise<{ id: string }>;
  searchParams: Promise<{ before?: string }>;
}

export default async function SchedulePage({ params, searchParams }: Props): Promise<ReactNode> {
  const actor = await currentActor();
  const id = idSchema.safeParse((await params).id).data ?? notFound();
  const { before } = await searchParams;
  const [schedule, { firings, next_cursor }, choices] = await Promise.all([
    getSchedule(actor, id),
    listFirings(actor, id, { limit: ROWS, cursor: before }),
    loadChoices(actor),
  ]).catch((error: unknown) => {
    // It has just been removed, here or in another tab.
    if (isAppError(error)) redirect("/schedules");
    throw error;
  });

  return (
    <Page
      title="Schedule"
      actions={
        <Link href="/schedules" className={buttonClass()}>
          All schedules
        </Link>
      }
      narrow
    >
      <ScheduleCard schedule={schedule} choices={choices} alone />
      <Section title="History" description={`Of the last ${SCHEDULE_LIMITS.historyDays} days.`}>
        {firings.length > 0 ? <History firings={firings} /> : <p>It has not run.</p>}
      </Section>
      {next_cursor && (
        <div>
          <Link href={`?${new URLSearchParams({ before: next_cursor })}`} className={buttonClass()}>
            Older
          </Link>
        </div>
      )}
    </Page>
  );
}
