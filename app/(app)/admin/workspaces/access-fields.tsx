"use client";

import { type ReactNode, useState } from "react";
import { Checkbox, Field, Input, Select, Switch } from "@/app/ui/field";
import type { WorkspaceChanges, WorkspaceInfo } from "@/lib/protocol/workspaces";

export interface Candidate {
  id: string;
  name: string;
  email: string;
}

const SEARCH_FROM = 8;

export function readAccess(form: FormData): Pick<WorkspaceChanges, "members" | "read_only"> {
  return {
    members: form.get("audience") === "chosen" ? form.getAll("members").map(String) : null,
    read_only: form.has("read_only"),
  };
}

export function AccessFields({ workspace, people }: { workspace?: WorkspaceInfo; people: Candidate[] }): ReactNode {
  const [audience, setAudience] = useState(workspace?.members ? "chosen" : "everyone");
  return (
    <>
      <Field label="Open to" hint={audience === "chosen" && "Admins can always use it."}>
        <Select name="audience" value={audience} onChange={(event) => setAudience(event.target.value)}>
          <option value="everyone">Everyone</option>
          <option value="chosen">Chosen people</option>
        </Select>
      </Field>
      {audience === "chosen" && <MemberPicker people={people} chosen={workspace?.members ?? []} />}
      <Switch
        name="read_only"
        label="Read-only"
        hint="The agent can read and run what is there, and change nothing."
        defaultChecked={workspace?.read_only}
      />
    </>
  );
}

function MemberPicker({ people, chosen }: { people: Candidate[]; chosen: string[] }): ReactNode {
  const [search, setSearch] = useState("");
  if (people.length === 0) return <p className="text-muted">There is nobody but admins to choose yet.</p>;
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
