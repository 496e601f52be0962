"use client";

import { Download, Eye, Pencil, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, urlOf } from "@/app/ui/api";
import { Badge } from "@/app/ui/badge";
import { buttonClass, IconButton, Spinner } from "@/app/ui/button";
import { changedFields } from "@/app/ui/changed-fields";
import { Dialog, FormDialog } from "@/app/ui/dialog";
import { ErrorNotice } from "@/app/ui/notice";
import { useApi } from "@/app/ui/use-api";
import { formatBytes } from "@/lib/protocol/files";
import type { Skill, SkillDetail } from "@/lib/protocol/skills";
import { readSkill, SkillInputs } from "./skill-fields";

interface SkillRowProps {
  skill: Skill & { id: string };
  canEdit: boolean;
  /** The person's own skill of this name is loaded in its place. */
  isHidden: boolean;
}

export function SkillRow({ skill, canEdit, isHidden }: SkillRowProps): ReactNode {
  const [open, setOpen] = useState<"details" | "delete" | null>(null);
  const close = (): void => setOpen(null);
  const { id, name, description } = skill;
  const params = { id };

  return (
    <li className="flex items-start gap-1 py-3 pr-3 pl-4">
      <div className="mr-2 min-w-0 flex-1">
        <p className="flex flex-wrap items-center gap-x-2 font-medium wrap-anywhere">
          {name}
          {isHidden && <Badge>Yours is used instead</Badge>}
        </p>
        <p dir="auto" className="mt-0.5 line-clamp-2 text-muted wrap-anywhere">
          {description}
        </p>
      </div>
      <IconButton
        icon={canEdit ? Pencil : Eye}
        size="sm"
        label={`${canEdit ? "Edit" : "Read"} ${name}`}
        onClick={() => setOpen("details")}
      />
      <a
        href={urlOf("GET /v1/skills/:id/zip", { params })}
        download
        aria-label={`Download ${name}`}
        title={`Download ${name}`}
        className={buttonClass({ variant: "ghost", size: "sm", className: "aspect-square px-0" })}
      >
        <Download aria-hidden />
      </a>
      {canEdit && <IconButton icon={Trash2} size="sm" label={`Delete ${name}`} onClick={() => setOpen("delete")} />}
      {open === "details" && <Details skill={skill} canEdit={canEdit} onClose={close} />}
      {open === "delete" && (
        <FormDialog
          danger
          title={`Delete ${name}?`}
          description="Its instructions and files go for good. Sessions that have loaded it keep their copy."
          submitLabel="Delete"
          onSubmit={() => api("DELETE /v1/skills/:id", { params })}
          onClose={close}
        />
      )}
    </li>
  );
}

function Details({ skill, canEdit, onClose }: Omit<SkillRowProps, "isHidden"> & { onClose(): void }): ReactNode {
  const params = { id: skill.id };
  const { data, error } = useApi("GET /v1/skills/:id", { params });
  const frame = { title: skill.name, wide: true, onClose };
  if (error) {
    return (
      <Dialog {...frame}>
        <ErrorNotice error={error} />
      </Dialog>
    );
  }
  if (!data) return <Spinner className="size-4 self-center" />;
  const content = (
    <>
      <SkillInputs skill={data} readOnly={!canEdit} />
      {data.files.length > 0 && <Files files={data.files} />}
    </>
  );
  if (!canEdit) {
    return (
      <Dialog {...frame} forReading>
        {content}
      </Dialog>
    );
  }
  return (
    <FormDialog
      {...frame}
      submitLabel="Save"
      onSubmit={(form, opened) =>
        api("PATCH /v1/skills/:id", { params, body: changedFields(readSkill(opened), readSkill(form)) })
      }
    >
      {content}
    </FormDialog>
  );
}

function Files({ files }: Pick<SkillDetail, "files">): ReactNode {
  return (
    <details>
      <summary className="cursor-pointer font-medium">Other files ({files.length})</summary>
      <ul className="mt-1.5 text-[0.8125rem]">
        {files.map(({ path, size }) => (
          <li key={path} className="flex justify-between gap-4">
            <code className="wrap-anywhere">{path}</code>
            <span className="shrink-0 text-muted tabular-nums">{formatBytes(size)}</span>
          </li>
        ))}
      </ul>
    </details>
  );
}
