import { Pencil, Power, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "@/app/ui/api";
import { FormDialog } from "@/app/ui/dialog";
import { Menu, MenuItem, MenuSeparator } from "@/app/ui/menu";
import type { Action } from "@/app/ui/use-action";

interface IntegrationMenuProps {
  item: { name: string; enabled: boolean };
  /** The route that takes its PATCH and DELETE. */
  path: string;
  /** What else goes when it is removed. */
  removalNote: string;
  run: Action["run"];
  editDialog(close: () => void): ReactNode;
}

/** The menu of an MCP server or a webhook. */
export function IntegrationMenu({ item, path, removalNote, run, editDialog }: IntegrationMenuProps): ReactNode {
  const [dialog, setDialog] = useState<"edit" | "remove" | null>(null);
  const close = (): void => setDialog(null);
  return (
    <>
      <Menu trigger={`Actions for ${item.name}`}>
        <MenuItem icon={Pencil} onSelect={() => setDialog("edit")}>
          Edit
        </MenuItem>
        <MenuItem icon={Power} onSelect={() => run(() => api("PATCH", path, { enabled: !item.enabled }))}>
          {item.enabled ? "Turn off" : "Turn on"}
        </MenuItem>
        <MenuSeparator />
        <MenuItem icon={Trash2} danger onSelect={() => setDialog("remove")}>
          Remove
        </MenuItem>
      </Menu>
      {dialog === "edit" && editDialog(close)}
      {dialog === "remove" && (
        <FormDialog
          title={`Remove ${item.name}?`}
          description={removalNote}
          submitLabel="Remove"
          danger
          onSubmit={() => api("DELETE", path)}
          onClose={close}
        />
      )}
    </>
  );
}
