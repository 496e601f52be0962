"use client";

import { Download, PackagePlus, Plus, Upload } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button, buttonClass } from "@/app/ui/button";
import type { RuleDraft } from "@/lib/protocol/rules";
import { ImportDialog } from "./import-dialog";
import { PacksDialog } from "./packs-dialog";
import { RuleDialog } from "./rule-dialog";

const DIALOGS = { add: RuleDialog, import: ImportDialog, packs: PacksDialog };

export function Toolbar({ scope }: { scope: RuleDraft["scope"] }): ReactNode {
  const [open, setOpen] = useState<keyof typeof DIALOGS | null>(null);
  const OpenDialog = open && DIALOGS[open];
  return (
    <>
      <Button icon={PackagePlus} onClick={() => setOpen("packs")}>
        Starter packs
      </Button>
      <Button icon={Upload} onClick={() => setOpen("import")}>
        Import
      </Button>
      <a href={`/v1/rules/export?scope=${scope}`} download className={buttonClass()}>
        <Download aria-hidden /> Export
      </a>
      <Button variant="primary" icon={Plus} onClick={() => setOpen("add")}>
        Add rule
      </Button>
      {OpenDialog && <OpenDialog scope={scope} onClose={() => setOpen(null)} />}
    </>
  );
}
