import { Pencil, Power, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { FormDialog } from "@/app/ui/dialog";
import { Menu, MenuItem, MenuSeparator } from "@/app/ui/menu";
import type { Action } from "@/app/ui/use-action";

interface IntegrationMenuProps {
  item: { name: string; enabled: boolean };
  /** What else goes when it is removed. */
  removalNote: string;
  run: Action["run"];
  setEnabled(enabled: boolean): Promise<unknown>;
  remove(): Promise<unknown>;
  editDialog(close: () => void): ReactNode;
  /** More items. */
  children?: ReactNode;
}

/** The menu of something that can be turned off, such as an MCP server, a webhook or a schedule. */
export function IntegrationMenu({
  item,
  removalNote,
  run,
  setEnabled,
  remove,
  editDialog,
  children,
}: IntegrationMenuProps): ReactNode {
  const [dialog, setDialog] = useState<"edit" | "remove" | null>(null);
  const close = (): void => setDialog(null);
  return (
    <>
      <Menu trigger={`Actions for ${item.name}`}>
        <MenuItem icon={Pencil} onSelect={() => setDialog("edit")}>
          Edit
        </MenuItem>
        <MenuItem icon={Power} onSelect={() => run(() => setEnabled(!item.enabled))}>
          {item.enabled ? "Turn off" : "Turn on"}
        </MenuItem>
        {children}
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
          onSubmit={remove}
          onClose={close}
        />
      )}
    </>
  );
}
