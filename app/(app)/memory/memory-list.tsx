"use client";

import { Brain, Pencil, Plus, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "@/app/ui/api";
import { Badge } from "@/app/ui/badge";
import { Button, IconButton } from "@/app/ui/button";
import { CodeText } from "@/app/ui/code";
import { FormDialog } from "@/app/ui/dialog";
import { Field, Select, Textarea } from "@/app/ui/field";
import { fieldText } from "@/app/ui/field-text";
import { EmptyState } from "@/app/ui/sections";
import { Time } from "@/app/ui/time";
import { MEMORY_LIMITS, type Memory } from "@/lib/protocol/memory";

function TextField({ text }: { text?: string }): ReactNode {
  return (
    <Field label="Fact" hint="One short thing that will stay true. No passwords or keys.">
      <Textarea name="text" required dir="auto" maxLength={MEMORY_LIMITS.chars} defaultValue={text} />
    </Field>
  );
}

interface AddMemoryProps {
  /** Those to choose from, besides the person's own memory. */
  projects?: { id: string; name: string }[];
  /** The project whose page this is. */
  only?: string;
}

export function AddMemory({ projects = [], only }: AddMemoryProps): ReactNode {
  const [open, setOpen] = useState(false);
  const add = (form: FormData): Promise<Memory> =>
    api("POST /v1/memory", {
      body: { text: fieldText(form, "text"), workspace_id: only ?? (fieldText(form, "project") || null) },
    });

  return (
    <>
      <Button variant={only ? "secondary" : "primary"} icon={Plus} onClick={() => setOpen(true)}>
        Add a memory
      </Button>
      {open && (
        <FormDialog title="Add a memory" submitLabel="Save" onSubmit={add} onClose={() => setOpen(false)}>
          <TextField />
          {projects.length > 0 && (
            <Field label="Keep it for">
              <Select name="project">
                <option value="">You alone</option>
                {projects.map(({ id, name }) => (
                  <option key={id} value={id}>
                    Everyone in {name}
                  </option>
                ))}
              </Select>
            </Field>
          )}
        </FormDialog>
      )}
    </>
  );
}

export function MemoryList(props: { label: string; memories: Memory[]; canEdit: boolean }): ReactNode {
  const { label, memories, canEdit } = props;
  if (memories.length === 0) {
    return (
      <EmptyState icon={Brain} title="Nothing is remembered yet">
        Try saying “Remember that I want dates as day, month, year.”
      </EmptyState>
    );
  }
  return (
    <ul aria-label={label} className="divide-y rounded-xl border bg-surface shadow-card">
      {memories.map((memory) => (
        <MemoryRow key={memory.id} memory={memory} canEdit={canEdit} />
      ))}
    </ul>
  );
}

function MemoryRow({ memory, canEdit }: { memory: Memory; canEdit: boolean }): ReactNode {
  const [open, setOpen] = useState<"edit" | "delete" | null>(null);
  const close = (): void => setOpen(null);
  const params = { id: memory.id };

  return (
    <li className="flex items-start gap-1 py-3 pr-3 pl-4">
      <div className="mr-2 min-w-0 flex-1">
        <p dir="auto" className="whitespace-pre-wrap wrap-anywhere">
          <CodeText code={memory.text} reveal />
        </p>
        <p className="mt-0.5 flex flex-wrap items-center gap-x-2 text-xs text-muted">
          {memory.scope === "project" && <span>{memory.author.name} ·</span>}
          <Time value={memory.updated_at} />
          {!memory.in_prompt && <Badge tone="hold">Not used: newer ones fill the room</Badge>}
        </p>
      </div>
      {canEdit && (
        <>
          <IconButton icon={Pencil} size="sm" label="Edit" onClick={() => setOpen("edit")} />
          <IconButton icon={Trash2} size="sm" label="Delete" onClick={() => setOpen("delete")} />
        </>
      )}
      {open === "edit" && (
        <FormDialog
          title="Edit this memory"
          submitLabel="Save"
          onSubmit={(form) => api("PATCH /v1/memory/:id", { params, body: { text: fieldText(form, "text") } })}
          onClose={close}
        >
          <TextField text={memory.text} />
        </FormDialog>
      )}
      {open === "delete" && (
        <FormDialog
          danger
          title="Delete this memory?"
          description={memory.text}
          submitLabel="Delete"
          onSubmit={() => api("DELETE /v1/memory/:id", { params })}
          onClose={close}
        />
      )}
    </li>
  );
}
