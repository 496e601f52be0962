import Link from "next/link";
import { type ComponentProps, type KeyboardEvent, type ReactNode, useState } from "react";
import { SCOPE_LABELS } from "@/app/(app)/skills/scopes";
import { cn } from "@/app/ui/cn";
import { useApi } from "@/app/ui/use-api";
import type { Skill, SkillsQuery, SkippedSkill } from "@/lib/protocol/skills";

const LIST_ID = "skill-list";
const optionId = (index: number): string => `${LIST_ID}-${index}`;

interface Picker {
  isOpen: boolean;
  matches: Skill[];
  skipped: SkippedSkill[];
  error?: string;
  active: number;
  pick(skill: Skill): void;
  /** Acts on a key, if it is one of the open list's. */
  takesKey(event: KeyboardEvent): boolean;
  inputProps: ComponentProps<"textarea">;
}

/** Names that start with what was typed come first. Of two with one name, the first is the one that would load. */
function matching(skills: Skill[], typed: string): Skill[] {
  return skills
    .filter((skill) => skill.name.includes(typed) && skills.find(({ name }) => name === skill.name) === skill)
    .sort(
      (a, b) => Number(b.name.startsWith(typed)) - Number(a.name.startsWith(typed)) || a.name.localeCompare(b.name),
    );
}

/** Offers skills while the message is a slash and the start of a name. */
export function useSkillPicker(text: string, setText: (text: string) => void, query: SkillsQuery): Picker {
  const typed = /^\/([^\s/]*)$/.exec(text)?.[1]?.toLowerCase();
  const [hasFocus, setHasFocus] = useState(false);
  const [state, setState] = useState({ text, active: 0, dismissed: false });
  if (state.text !== text) setState({ text, active: 0, dismissed: false });
  const { data, error } = useApi("GET /v1/skills", typed === undefined ? null : { query });
  const matches = matching(data?.skills ?? [], typed ?? "");
  const isWanted = typed !== undefined && hasFocus && !state.dismissed;
  const isOpen = isWanted && (matches.length > 0 || (typed === "" && Boolean(data ?? error)));
  const current = isOpen ? matches[state.active] : undefined;
  const pick = ({ name }: Skill): void => setText(`/${name} `);

  function takesKey({ key, shiftKey, altKey }: KeyboardEvent): boolean {
    if (shiftKey || altKey) return false;
    // An Enter that comes before the list would otherwise send half a name.
    if (isWanted && !data && !error) return key === "Enter";
    if (isOpen && key === "Escape") setState({ ...state, dismissed: true });
    else if (current && (key === "Enter" || key === "Tab")) pick(current);
    else if (current && (key === "ArrowDown" || key === "ArrowUp")) {
      const active = (state.active + (key === "ArrowDown" ? 1 : matches.length - 1)) % matches.length;
      setState({ ...state, active });
      document.getElementById(optionId(active))?.scrollIntoView({ block: "nearest" });
    } else return false;
    return true;
  }

  const inputProps: Picker["inputProps"] = {
    onFocus: () => setHasFocus(true),
    onBlur: () => setHasFocus(false),
    "aria-autocomplete": "list",
    "aria-controls": current && LIST_ID,
    "aria-activedescendant": current && optionId(state.active),
  };
  return { isOpen, matches, skipped: data?.skipped ?? [], error, active: state.active, pick, takesKey, inputProps };
}

export function SkillList({ picker }: { picker: Picker }): ReactNode {
  const { isOpen, matches, skipped, error, active, pick } = picker;
  if (!isOpen) return null;
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: this only keeps the focus in the message
    <div
      onMouseDown={(event) => event.preventDefault()}
      className="absolute inset-x-0 bottom-full z-20 mb-2 flex max-h-[min(18rem,28dvh)] flex-col rounded-xl border bg-surface p-1 shadow-float"
    >
      {matches.length > 0 ? (
        <div id={LIST_ID} role="listbox" aria-label="Skills" className="overflow-y-auto">
          {matches.map((skill, index) => (
            <button
              key={skill.name}
              id={optionId(index)}
              type="button"
              role="option"
              tabIndex={-1}
              aria-selected={index === active}
              onClick={() => pick(skill)}
              className={cn(
                "block w-full rounded-lg px-3 py-1.5 text-left hover:bg-hover",
                index === active && "bg-hover",
              )}
            >
              <span className="flex items-baseline justify-between gap-3">
                <span className="truncate font-medium">/{skill.name}</span>
                <span className="text-xs text-muted">{SCOPE_LABELS[skill.scope]}</span>
              </span>
              <span className="block truncate text-[0.8125rem] text-muted">{skill.description}</span>
            </button>
          ))}
        </div>
      ) : (
        <p role="status" className="px-3 py-2 text-muted">
          {error ?? "There are no skills here yet."}{" "}
          <Link href="/skills" className="text-accent underline">
            Open Skills
          </Link>
        </p>
      )}
      {skipped.length > 0 && (
        <p
          title={skipped.map(({ path, reason }) => `${path}: ${reason}`).join("\n")}
          className="mt-1 shrink-0 truncate border-t px-3 pt-1.5 pb-1 text-xs text-muted"
        >
          Skipped: {skipped.map(({ path }) => path).join(", ")}
        </p>
      )}
    </div>
  );
}
