import { type ReactNode, useState } from "react";
import { Field, Input, LITERAL, Select } from "@/app/ui/field";
import { useApi } from "@/app/ui/use-api";
import { useDebounced } from "@/app/ui/use-debounced";
import type { Schedule } from "@/lib/protocol/schedules";
import { NextTimes } from "./next-times";
import { cronOf, FIRST_REPEAT, REPEATS, type Repeat, repeatOf } from "./repeats";

const WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

function Preview({ cron, timezone }: { cron: string; timezone: string }): ReactNode {
  const settled = useDebounced(cron);
  const request = settled?.trim() ? { query: { cron: settled, timezone } } : null;
  const { data, error } = useApi("GET /v1/schedules/times", request, { keepPrevious: true });
  return (
    <div role="status" className="flex min-h-12 flex-col gap-1.5 text-[0.8125rem] text-muted">
      {error && <p className="text-danger">{error.replace(/^Cron:/, "The expression")}</p>}
      {data && (
        <>
          <p>{data.description}. Next:</p>
          <NextTimes times={data.next_times} timeZone={timezone} />
        </>
      )}
    </div>
  );
}

/** Gives its form `cron`, which is left out if there is none, and `timezone`. */
export function TimingFields({ schedule }: { schedule?: Schedule }): ReactNode {
  const [repeat, setRepeat] = useState(schedule ? repeatOf(schedule.cron) : FIRST_REPEAT);
  const [timezone, setTimezone] = useState(schedule?.timezone ?? Intl.DateTimeFormat().resolvedOptions().timeZone);
  const [zones] = useState(() => [...new Set([timezone, "UTC", ...Intl.supportedValuesOf("timeZone")])]);
  const change = (changes: Partial<Repeat>): void => setRepeat({ ...repeat, ...changes });
  const { every, time, weekday, expression } = repeat;
  const hasTime = !["hourly", "custom", "never"].includes(every);
  const cron = hasTime && !time ? "" : cronOf(repeat);

  return (
    <div className="flex flex-col gap-2.5">
      <div className="flex flex-wrap gap-3">
        <Field label="Repeats" className="grow basis-52">
          <Select
            value={every}
            onChange={({ target }) => change({ every: target.value as Repeat["every"], expression: cron ?? "" })}
          >
            {Object.entries(REPEATS).map(([value, label]) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </Select>
        </Field>
        {every === "weekly" && (
          <Field label="On" className="grow basis-32">
            <Select value={weekday} onChange={({ target }) => change({ weekday: target.value })}>
              {WEEKDAYS.map((name, index) => (
                <option key={name} value={(index + 1) % 7}>
                  {name}
                </option>
              ))}
            </Select>
          </Field>
        )}
        {hasTime && (
          <Field label="At" className="grow basis-36">
            <Input type="time" required value={time} onChange={({ target }) => change({ time: target.value })} />
          </Field>
        )}
        {every === "custom" && (
          <Field label="Expression" className="grow basis-40">
            <Input
              {...LITERAL}
              name="cron"
              required
              placeholder="0 7 * * 1-5"
              value={expression}
              onChange={({ target }) => change({ expression: target.value })}
            />
          </Field>
        )}
        <Field label="Time zone" className="grow basis-44">
          <Select name="timezone" value={timezone} onChange={({ target }) => setTimezone(target.value)}>
            {zones.map((zone) => (
              <option key={zone} value={zone}>
                {zone.replaceAll("_", " ")}
              </option>
            ))}
          </Select>
        </Field>
      </div>
      {cron !== null && every !== "custom" && <input type="hidden" name="cron" value={cron} />}
      {cron !== null && <Preview cron={cron} timezone={timezone} />}
    </div>
  );
}
