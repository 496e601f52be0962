"use client";

import { type ReactNode, useState } from "react";
import { Field, Input } from "@/app/ui/field";
import { localTime } from "@/app/ui/format";
import { useHydrated } from "@/app/ui/use-hydrated";

interface DayFieldProps {
  label: string;
  name: "since" | "until";
  /** A day or a moment. */
  value?: string;
}

function edgeOf(day: string, name: DayFieldProps["name"]): string {
  const time = new Date(`${day}T00:00`);
  // From the next midnight, because a day on which the clocks change is not 24 hours long.
  if (name === "until") time.setHours(24, 0, 0, -1);
  return Number.isNaN(time.getTime()) ? "" : time.toISOString();
}

/** Asks for a day, and sends its first or last moment in the reader's time zone, which is the one that rows show. */
export function DayField({ label, name, value = "" }: DayFieldProps): ReactNode {
  const hydrated = useHydrated();
  const [chosen, setChosen] = useState<string | null>(null);
  const isMoment = value.includes("T");
  const day = chosen ?? (isMoment && hydrated ? localTime(value) : value).slice(0, 10);
  const isAsGiven = !hydrated || (chosen === null && isMoment);
  return (
    <Field label={label} className="grow basis-36">
      <Input
        type="date"
        max="9999-12-30"
        readOnly={!hydrated}
        value={day}
        onChange={(event) => setChosen(event.target.value)}
      />
      <input type="hidden" name={name} value={isAsGiven ? value : day && edgeOf(day, name)} />
    </Field>
  );
}
