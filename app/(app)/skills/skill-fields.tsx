import type { ReactNode } from "react";
import { Field, Input, LITERAL, Textarea } from "@/app/ui/field";
import { fieldText } from "@/app/ui/field-text";
import { SKILL_LIMITS, type SkillFields } from "@/lib/protocol/skills";

export function readSkill(form: FormData): SkillFields {
  return {
    name: fieldText(form, "name"),
    description: fieldText(form, "description"),
    instructions: fieldText(form, "instructions"),
  };
}

export function SkillInputs({ skill, readOnly }: { skill?: SkillFields; readOnly?: boolean }): ReactNode {
  const shared = { required: true, readOnly };
  return (
    <>
      <Field label="Name" hint="Lower-case letters, digits and hyphens.">
        <Input
          name="name"
          {...shared}
          {...LITERAL}
          maxLength={SKILL_LIMITS.nameChars}
          defaultValue={skill?.name}
          placeholder="weekly-report"
        />
      </Field>
      <Field label="Description" hint="What it does and when to use it. The agent chooses by this alone.">
        <Textarea name="description" {...shared} rows={2} dir="auto" defaultValue={skill?.description} />
      </Field>
      <Field label="Instructions" hint="In Markdown.">
        <Textarea name="instructions" {...shared} rows={10} className="font-mono" defaultValue={skill?.instructions} />
      </Field>
    </>
  );
}
