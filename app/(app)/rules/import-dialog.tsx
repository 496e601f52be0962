"use client";

import { FileUp } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, type BodyOf } from "@/app/ui/api";
import { Button, buttonClass } from "@/app/ui/button";
import { Dialog, DialogActions } from "@/app/ui/dialog";
import { Radio } from "@/app/ui/field";
import { plural } from "@/app/ui/format";
import { ErrorNotice, Notice } from "@/app/ui/notice";
import { useAction } from "@/app/ui/use-action";
import { LIMITS } from "@/lib/protocol/common";
import { isAppError } from "@/lib/protocol/errors";
import { formatBytes } from "@/lib/protocol/files";
import type { ImportBody, ImportReport, LineProblem } from "@/lib/protocol/rule-files";
import type { RuleDraft } from "@/lib/protocol/rules";
import { decodeText } from "@/lib/text/decode";
import { ImportPreview } from "./import-preview";

type Mode = ImportBody["mode"];
type Chosen = { name: string; text: string } & Record<Mode, ImportReport>;

const MODES: [Mode, string][] = [
  ["add", "Add the file's new rules"],
  ["match", "Make the rules match this file"],
];

async function textOf(file: File): Promise<string> {
  if (file.size > LIMITS.jsonBodyBytes)
    throw new Error(`The file is larger than ${formatBytes(LIMITS.jsonBodyBytes)}.`);
  const text = await decodeText(new Uint8Array(await file.arrayBuffer()));
  if (text === null) throw new Error("This is not a text file. If it is a spreadsheet, save it as CSV first.");
  return text;
}

function countsOf({ rules, not_in_file }: ImportReport, mode: Mode): Record<"add" | "change" | "remove", number> {
  return {
    add: rules.filter(({ is_new }) => is_new).length,
    change: mode === "match" ? rules.filter(({ status }) => status === "changed").length : 0,
    remove: mode === "match" ? not_in_file.length : 0,
  };
}

function hintOf(report: ImportReport, mode: Mode): string {
  const { add, change, remove } = countsOf(report, mode);
  return mode === "add"
    ? `Adds ${plural(add, "rule")}. Those you have stay as they are.`
    : `Adds ${plural(add, "rule")}, changes ${change} and removes ${remove}.`;
}

export function ImportDialog({ scope, onClose }: { scope: RuleDraft["scope"]; onClose(): void }): ReactNode {
  const [chosen, setChosen] = useState<Chosen | null>(null);
  const [mode, setMode] = useState<Mode>("add");
  const { run, pending, error } = useAction();
  const send = (body: BodyOf<"POST /v1/rules/import">): Promise<ImportReport> =>
    api("POST /v1/rules/import", { body: { ...body, scope } });
  const preview = async (name: string, text: string): Promise<void> => {
    const [add, match] = await Promise.all([
      send({ text, preview: true }),
      send({ text, preview: true, mode: "match" }),
    ]);
    setChosen({ name, text, add, match });
  };
  const choose = async (input: HTMLInputElement): Promise<void> => {
    const [file] = input.files ?? [];
    if (!file) return;
    setChosen(null);
    // Otherwise choosing the same file again, once it is mended, would not count as a change.
    input.value = "";
    await preview(file.name, await textOf(file));
  };
  const apply = async ({ name, text, [mode]: report }: Chosen): Promise<void> => {
    try {
      await send({ text, mode, if_version: report.version });
    } catch (failure) {
      if (isAppError(failure) && failure.code === "conflict") await preview(name, text);
      throw failure;
    }
  };
  const isSound = chosen?.add.problems.length === 0;
  const { add = 0, change = 0, remove = 0 } = isSound ? countsOf(chosen[mode], mode) : {};

  return (
    <Dialog
      title={`Import ${scope === "team" ? "team" : "personal"} rules`}
      description="You see how the file differs from your rules before anything changes."
      wide
      onClose={onClose}
    >
      <div className="flex flex-wrap items-center gap-3">
        <label
          className={buttonClass({
            className:
              "relative shrink-0 has-focus-visible:outline-2 has-focus-visible:outline-offset-2 has-focus-visible:outline-accent",
          })}
        >
          <FileUp aria-hidden /> Choose a file
          <input
            type="file"
            aria-label="File"
            disabled={pending}
            onChange={(event) => run(() => choose(event.target))}
            className="sr-only"
          />
        </label>
        <p className={chosen ? "min-w-0 font-medium wrap-anywhere" : "flex-1 basis-64 text-[0.8125rem] text-muted"}>
          {chosen?.name ??
            "An export, a CSV with the columns action, tool and pattern, lines such as “deny shell git push”, or Claude Code's settings.json."}
        </p>
      </div>
      {chosen && <Problems problems={chosen.add.problems} />}
      {isSound && (
        <fieldset className="grid gap-3 rounded-xl border bg-sunken p-3 sm:grid-cols-2">
          <legend className="sr-only">What to do</legend>
          {MODES.map(([value, label]) => (
            <Radio
              key={value}
              name="mode"
              label={label}
              hint={hintOf(chosen[value], value)}
              checked={mode === value}
              onChange={() => setMode(value)}
            />
          ))}
        </fieldset>
      )}
      {chosen && (
        <ImportPreview report={isSound ? chosen[mode] : { ...chosen.add, rules: [], not_in_file: [] }} mode={mode} />
      )}
      <ErrorNotice error={error} />
      <DialogActions>
        <Button onClick={onClose}>Cancel</Button>
        <Button
          variant={remove > 0 ? "danger" : "primary"}
          pending={pending}
          disabled={add + change + remove === 0}
          onClick={async () => chosen && (await run(() => apply(chosen))) && onClose()}
        >
          {mode === "match" ? "Match the file" : add ? `Import ${plural(add, "rule")}` : "Import"}
        </Button>
      </DialogActions>
    </Dialog>
  );
}

function Problems({ problems }: { problems: LineProblem[] }): ReactNode {
  if (problems.length === 0) return null;
  return (
    <Notice tone="danger" role="alert" title="Nothing can be imported until these lines are mended">
      <ul className="mt-1 flex flex-col gap-1">
        {[...new Set(problems.map(({ line, message }) => `Line ${line}: ${message}`))].map((text) => (
          <li key={text}>{text}</li>
        ))}
      </ul>
    </Notice>
  );
}
