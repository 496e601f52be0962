"use client";

import { useRouter } from "next/navigation";
import { type ReactNode, useEffect, useRef } from "react";
import { useActivity } from "@/app/(app)/shell/activity";

/** Renders the page again as the person's sessions start, wait and end. */
export default function SchedulesLayout({ children }: { children: ReactNode }): ReactNode {
  const router = useRouter();
  const statuses = useActivity()
    .sessions.map(({ id, status }) => id + status)
    .join();
  const shown = useRef(statuses);
  useEffect(() => {
    if (shown.current !== statuses) router.refresh();
    shown.current = statuses;
  }, [statuses, router]);
  return children;
}
