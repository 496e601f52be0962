"use client";

import { Plus, Upload } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "@/app/ui/api";
import { Button } from "@/app/ui/button";
import { FormDialog } from "@/app/ui/dialog";
import { Checkbox, Field, Input } from "@/app/ui/field";
import { formatBytes } from "@/lib/protocol/files";
import { SKILL_LIMITS, type SkillLibrary } from "@/lib/protocol/skills";
import { readSkill, SkillInputs } from "./skill-fields";

const LARGEST = formatBytes(SKILL_LIMITS.bytes);

const scopeOf = (form: FormData): SkillLibrary => (form.has("team") ? "team" : "user");

function upload(form: FormData): Promise<unknown> {
  const file = form.get("file");
  if (file instanceof File && file.size > SKILL_LIMITS.bytes) throw new Error(`A skill can be at most ${LARGEST}.`);
  return api("POST /v1/skills/upload", { query: { scope: scopeOf(form), replace: form.has("replace") }, form });
}

export function AddSkill({ isAdmin }: { isAdmin: boolean }): ReactNode {
  const [open, setOpen] = useState<"write" | "upload" | null>(null);
  const close = (): void => setOpen(null);
  const forTeam = isAdmin && <Checkbox name="team" label="For the whole team" />;

  return (
    <>
      <Button icon={Upload} onClick={() => setOpen("upload")}>
        Upload
      </Button>
      <Button variant="primary" icon={Plus} onClick={() => setOpen("write")}>
        Write a skill
      </Button>
      {open === "write" && (
        <FormDialog
          wide
          title="Write a skill"
          submitLabel="Save"
          onSubmit={(form) => api("POST /v1/skills", { body: { ...readSkill(form), scope: scopeOf(form) } })}
          onClose={close}
        >
          <SkillInputs />
          {forTeam}
        </FormDialog>
      )}
      {open === "upload" && (
        <FormDialog
          title="Upload a skill"
          description="The agent follows a skill's instructions, so upload only one that you trust."
          submitLabel="Upload"
          onSubmit={upload}
          onClose={close}
        >
          <Field label="File" hint={`A zip file of the skill's folder, up to ${LARGEST}, or its SKILL.md alone.`}>
            <Input
              type="file"
              name="file"
              accept=".zip,.skill,.md"
              required
              className="pl-0 file:mr-3 file:h-full file:border-r file:bg-hover file:px-3 file:font-medium overflow-hidden"
            />
          </Field>
          <Checkbox name="replace" label="Replace a skill of the same name" />
          {forTeam}
        </FormDialog>
      )}
    </>
  );
}
