import type { ReactNode } from "react";
import { Select } from "@/app/ui/field";
import { SUBJECTS, type Subject, subjectOf } from "./subjects";

export function SubjectSelect({ value, onChange }: { value: Subject; onChange(value: Subject): void }): ReactNode {
  return (
    <Select value={value} onChange={(event) => onChange(subjectOf(event.target.value))}>
      {Object.entries(SUBJECTS).map(([name, { label }]) => (
        <option key={name} value={name}>
          {label}
        </option>
      ))}
    </Select>
  );
}
