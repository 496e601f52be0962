import { type ReactNode, useState } from "react";
import { hasDetail } from "@/app/ui/api";
import { FormDialog } from "@/app/ui/dialog";
import { Checkbox } from "@/app/ui/field";

interface WorkspaceDialogProps {
  title: string;
  submitLabel: string;
  onSubmit(form: FormData, opened: FormData, strict: boolean): Promise<unknown>;
  onClose(): void;
  children: ReactNode;
}

/** Saves a workspace. One that opens another's files to more people is refused until the admin says that it is meant. */
export function WorkspaceDialog({ onSubmit, children, ...dialog }: WorkspaceDialogProps): ReactNode {
  const [warned, setWarned] = useState(false);
  const submit = (form: FormData, opened: FormData): Promise<unknown> =>
    onSubmit(form, opened, !form.has("is_meant")).catch((error: unknown) => {
      if (hasDetail(error, "wider")) setWarned(true);
      throw error;
    });
  return (
    <FormDialog {...dialog} onSubmit={submit}>
      {children}
      {warned && <Checkbox name="is_meant" label="Open these files to more people all the same" />}
    </FormDialog>
  );
}
