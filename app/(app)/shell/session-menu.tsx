import { Pencil, Trash2 } from "lucide-react";
import { usePathname, useRouter } from "next/navigation";
import { type ReactElement, type ReactNode, useState } from "react";
import { api } from "@/app/ui/api";
import { FormDialog } from "@/app/ui/dialog";
import { Field, Input } from "@/app/ui/field";
import { fieldText } from "@/app/ui/field-text";
import { Menu, MenuItem } from "@/app/ui/menu";
import type { Session } from "@/lib/protocol/sessions";
import { useActivity } from "./activity";
import { titleOf } from "./session-pages";

interface SessionMenuProps {
  session: Session;
  trigger: ReactElement;
  /** More items, between Rename and Delete. */
  children?: ReactNode;
}

export function SessionMenu({ session, trigger, children }: SessionMenuProps): ReactNode {
  const router = useRouter();
  const isOpen = usePathname() === `/sessions/${session.id}`;
  const { workspaces, put, remove } = useActivity();
  const isInSharedFolder = workspaces.some(({ id, kind }) => id === session.workspace_id && kind === "directory");
  const [dialog, setDialog] = useState<"rename" | "delete" | null>(null);
  const params = { id: session.id };
  const common = { refresh: false, onClose: () => setDialog(null) };

  async function rename(form: FormData): Promise<void> {
    put(await api("PATCH /v1/sessions/:id", { params, body: { title: fieldText(form, "title") } }));
  }

  async function destroy(): Promise<void> {
    await api("DELETE /v1/sessions/:id", { params });
    remove(session.id);
    if (isOpen) router.replace("/");
  }

  return (
    <>
      <Menu trigger={trigger}>
        <MenuItem icon={Pencil} onSelect={() => setDialog("rename")}>
          Rename
        </MenuItem>
        {children}
        <MenuItem icon={Trash2} danger onSelect={() => setDialog("delete")}>
          Delete
        </MenuItem>
      </Menu>
      {dialog === "rename" && (
        <FormDialog {...common} title="Rename session" submitLabel="Rename" onSubmit={rename}>
          <Field label="Title">
            <Input name="title" required maxLength={300} defaultValue={session.title ?? ""} />
          </Field>
        </FormDialog>
      )}
      {dialog === "delete" && (
        <FormDialog
          {...common}
          danger
          title={`Delete “${titleOf(session)}”?`}
          description={
            isInSharedFolder
              ? "Its run stops, and its messages and artifacts are removed for good. The files in its project or directory stay, as do entries in the audit log."
              : "Its run stops, and its messages, files and private workspace are removed for good. Entries in the audit log stay."
          }
          submitLabel="Delete"
          onSubmit={destroy}
        />
      )}
    </>
  );
}
