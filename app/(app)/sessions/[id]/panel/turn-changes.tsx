import { Undo2 } from "lucide-react";
import { Fragment, type ReactNode, useState } from "react";
import { Scroller, Toolbar } from "@/app/(app)/files/panel-parts";
import { useChat } from "@/app/(app)/sessions/[id]/chat-context";
import { api } from "@/app/ui/api";
import { Button } from "@/app/ui/button";
import { InlineCode } from "@/app/ui/code";
import { FormDialog } from "@/app/ui/dialog";
import { plural } from "@/app/ui/format";
import { ErrorNotice, Notice } from "@/app/ui/notice";
import { useAction } from "@/app/ui/use-action";
import { useApi } from "@/app/ui/use-api";
import { Waiting } from "@/app/ui/waiting";
import { type ChangedFile, type LeftOut, type TurnChanges, UNDO_LIMITS } from "@/lib/protocol/changes";
import { formatBytes } from "@/lib/protocol/files";
import { ChangedFileRow, NotKeptRow } from "./changed-file-row";
import { PathList } from "./path-list";

const FILES_AT_A_TIME = 200;
const OPEN_AT_FIRST = 3;

interface TurnChangesProps {
  sessionId: string;
  runId: string;
  canChange: boolean;
  /** The start of the toolbar. */
  children: ReactNode;
}

export function TurnChangesView({ sessionId, runId, canChange, children }: TurnChangesProps): ReactNode {
  const params = { id: sessionId, run: runId };
  const changes = useApi("GET /v1/sessions/:id/changes/:run", { params }, { reloadOn: useChat().revision });
  const { run, pending, error } = useAction({ refresh: false });
  const [confirming, setConfirming] = useState<ChangedFile[] | null>(null);
  const [undoing, setUndoing] = useState<TurnChanges["last_restore"]>(null);
  const [count, setCount] = useState(FILES_AT_A_TIME);
  if (!changes.data) return <Waiting {...changes} />;
  const { files, left_out, problem, last_restore } = changes.data;

  const reload = (): void => void changes.reload();
  const restore = (chosen: ChangedFile[], force: boolean): Promise<unknown> => {
    const paths = chosen.length < files.length ? chosen.map(({ path }) => path) : undefined;
    return api("POST /v1/sessions/:id/changes/:run/restore", { params, body: { paths, force } }).finally(reload);
  };
  const undoRestore = (restoreId: string): Promise<unknown> =>
    api("POST /v1/sessions/:id/restores/:restore/undo", {
      params: { id: sessionId, restore: restoreId },
      body: {},
    }).finally(reload);
  const ask = (chosen: ChangedFile[]): void => {
    if (chosen.some(({ state }) => state === "conflict")) setConfirming(chosen);
    else run(() => restore(chosen, false));
  };
  const restorable = files.filter(({ state }) => canChange && (state === "restorable" || state === "conflict"));

  return (
    <>
      <Toolbar>
        {children}
        {restorable.length > 0 && (
          <Button icon={Undo2} pending={pending} onClick={() => ask(restorable)}>
            Restore all
          </Button>
        )}
      </Toolbar>
      <Scroller label="Changed files" className="flex flex-col gap-3">
        <ErrorNotice error={error} />
        {problem && (
          <Notice tone="hold" title="This turn has no undo point">
            {problem}
          </Notice>
        )}
        {last_restore && canChange && (
          <Notice
            tone="ok"
            role="status"
            action={
              <Button
                size="sm"
                disabled={pending}
                onClick={() =>
                  last_restore.deletes.length > 0 ? setUndoing(last_restore) : run(() => undoRestore(last_restore.id))
                }
              >
                Undo restore
              </Button>
            }
          >
            Restored {plural(last_restore.count, "file")}.
          </Notice>
        )}
        <ul className="flex flex-col gap-1">
          {left_out
            .slice(0, count)
            .map(
              ({ path, change, reason }) =>
                change && <NotKeptRow key={path} path={path} change={change} reason={reason} />,
            )}
          {files.slice(0, count).map((file) => (
            <ChangedFileRow
              key={file.path}
              file={file}
              turn={params}
              startsOpen={files.length <= OPEN_AT_FIRST}
              busy={pending}
              onRestore={restorable.includes(file) ? () => ask([file]) : undefined}
            />
          ))}
        </ul>
        {files.length > count && (
          <Button onClick={() => setCount(count + FILES_AT_A_TIME)}>Show more of {plural(files.length, "file")}</Button>
        )}
        <LeftOutNote items={left_out.filter(({ change }, index) => !change || index >= count)} />
      </Scroller>
      {undoing && (
        <FormDialog
          danger
          refresh={false}
          title="Undo the restore?"
          description={`This deletes the ${plural(undoing.deletes.length, "file")} that the restore brought back.`}
          submitLabel="Delete again"
          onSubmit={() => undoRestore(undoing.id)}
          onClose={() => setUndoing(null)}
        >
          <PathList paths={undoing.deletes} />
        </FormDialog>
      )}
      {confirming && (
        <FormDialog
          danger
          refresh={false}
          title="Overwrite later changes?"
          description="These files have also been changed outside this turn. What they hold now is kept, so you can undo the restore."
          submitLabel="Overwrite and restore"
          onSubmit={() => restore(confirming, true)}
          onClose={() => setConfirming(null)}
        >
          <PathList paths={confirming.filter(({ state }) => state === "conflict").map(({ path }) => path)} />
        </FormDialog>
      )}
    </>
  );
}

const LEFT_OUT: Record<LeftOut["reason"], string> = {
  ignored: "Not kept for undo, being ignored folders or caches:",
  too_large: "Not kept for undo, being too large:",
  unreadable: "Not kept for undo, because they could not be read:",
};

function LeftOutNote({ items }: { items: LeftOut[] }): ReactNode {
  return (
    <div className="flex flex-col gap-1.5 border-t pt-3 text-[0.8125rem] text-muted">
      {Object.entries(LEFT_OUT).map(([reason, words]) => {
        const paths = items.flatMap((item) => (item.reason === reason ? item.path : []));
        return (
          paths.length > 0 && (
            <Fragment key={reason}>
              <p>{words}</p>
              <PathList paths={paths} />
            </Fragment>
          )
        );
      })}
      <p>
        Of a command that was not staged in guarded mode, undo leaves out <InlineCode>.git</InlineCode>, ignored folders
        and files over {formatBytes(UNDO_LIMITS.fileBytes)}.
      </p>
    </div>
  );
}
