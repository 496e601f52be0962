"use client";

import { type ReactNode, useState } from "react";
import { Checkbox, Field, Input, Select } from "@/app/ui/field";
import type { Candidate } from "./members";

const SEARCH_FROM = 8;

export function MemberFields({ members, people }: { members?: string[] | null; people: Candidate[] }): ReactNode {
  const [audience, setAudience] = useState(members ? "chosen" : "everyone");
  return (
    <>
      <Field
        label="Open to"
        path="members add_members remove_members"
        hint={audience === "chosen" && "Admins can always use it."}
      >
        <Select name="audience" value={audience} onChange={(event) => setAudience(event.target.value)}>
          <option value="everyone">Everyone</option>
          <option value="chosen">Chosen people</option>
        </Select>
      </Field>
      {audience === "chosen" && <MemberPicker people={people} chosen={members ?? []} />}
    </>
  );
}

export function MemberPicker({ people, chosen }: { people: Candidate[]; chosen: string[] }): ReactNode {
  const [search, setSearch] = useState("");
  if (people.length === 0) return <p className="text-muted">There is nobody else to choose yet.</p>;
  const matches = ({ name, email }: Candidate): boolean =>
    `${name} ${email}`.toLowerCase().includes(search.trim().toLowerCase());
  return (
    <div className="flex flex-col gap-2">
      {people.length >= SEARCH_FROM && (
        <Input
          type="search"
          aria-label="Find a person"
          placeholder="Find a person"
          onChange={(event) => setSearch(event.target.value)}
        />
      )}
      <fieldset
        aria-label="People"
        className="flex max-h-52 min-w-0 flex-col gap-2.5 overflow-y-auto rounded-lg border p-3 wrap-anywhere"
      >
        {/* Hidden and not removed, so that a search never drops a choice from the form. */}
        {people.map((person) => (
          <div key={person.id} hidden={!matches(person)}>
            <Checkbox
              name="members"
              value={person.id}
              label={person.name}
              hint={person.email}
              defaultChecked={chosen.includes(person.id)}
            />
          </div>
        ))}
        {!people.some(matches) && <p className="text-muted">Nobody matches.</p>}
      </fieldset>
    </div>
  );
}
