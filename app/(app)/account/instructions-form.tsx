"use client";

import type { ReactNode } from "react";
import { api } from "@/app/ui/api";
import { InstructionsField, readInstructions } from "@/app/ui/instructions-field";
import { SaveForm } from "@/app/ui/save-form";

export function InstructionsForm({ text }: { text: string | null }): ReactNode {
  return (
    <SaveForm
      submitLabel="Save instructions"
      onSubmit={(form) => api("PATCH /v1/me", { body: { instructions: readInstructions(form) } })}
    >
      <InstructionsField text={text} hint="Such as your language, or how you like answers laid out." />
    </SaveForm>
  );
}
