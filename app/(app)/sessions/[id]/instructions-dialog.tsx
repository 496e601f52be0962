import type { ReactNode } from "react";
import { useActivity } from "@/app/(app)/shell/activity";
import { api } from "@/app/ui/api";
import { changedFields } from "@/app/ui/changed-fields";
import { FormDialog } from "@/app/ui/dialog";
import { InstructionsField, readInstructions } from "@/app/ui/instructions-field";
import type { Session } from "@/lib/protocol/sessions";

export function InstructionsDialog({ session, onClose }: { session: Session; onClose(): void }): ReactNode {
  const { put } = useActivity();
  async function save(form: FormData, opened: FormData): Promise<void> {
    const body = changedFields({ instructions: readInstructions(opened) }, { instructions: readInstructions(form) });
    put(await api("PATCH /v1/sessions/:id", { params: { id: session.id }, body }));
  }
  return (
    <FormDialog title="For this session" submitLabel="Save" refresh={false} onSubmit={save} onClose={onClose}>
      <InstructionsField
        text={session.instructions}
        rows={8}
        hint="The agent follows them from the next turn, along with your own and the workspace's."
      />
    </FormDialog>
  );
}
