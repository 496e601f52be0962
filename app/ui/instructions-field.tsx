import type { ReactNode } from "react";
import { MAX_INSTRUCTIONS } from "@/lib/protocol/common";
import { Field, Textarea } from "./field";
import { fieldText } from "./field-text";

export function readInstructions(form: FormData): string | null {
  return fieldText(form, "instructions").trim() || null;
}

interface InstructionsFieldProps {
  text?: string | null;
  hint: string;
  rows?: number;
}

export function InstructionsField({ text, hint, rows = 4 }: InstructionsFieldProps): ReactNode {
  return (
    <Field label="Instructions" hint={hint}>
      <Textarea name="instructions" rows={rows} dir="auto" maxLength={MAX_INSTRUCTIONS} defaultValue={text ?? ""} />
    </Field>
  );
}
