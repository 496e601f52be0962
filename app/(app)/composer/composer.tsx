import { ArrowUp, Paperclip, Square } from "lucide-react";
import { type ClipboardEvent, type KeyboardEvent, type ReactNode, useEffect, useLayoutEffect, useRef } from "react";
import { IconButton } from "@/app/ui/button";
import { cn } from "@/app/ui/cn";
import { ErrorNotice } from "@/app/ui/notice";
import { useAction } from "@/app/ui/use-action";
import { useHydrated } from "@/app/ui/use-hydrated";
import type { SkillsQuery } from "@/lib/protocol/skills";
import { type Attempt, attemptAt, endAttempt } from "./attempt";
import { FileChips } from "./file-chips";
import { SkillList, useSkillPicker } from "./skill-picker";
import { changeDraft, useDraft } from "./use-draft";
import { useFileDrop } from "./use-file-drop";
import { type PendingFile, useUploads } from "./use-uploads";

const TEXT_ID = "composer";

/** Safari reports the Enter that confirms IME input with this key code, and with `isComposing` already false. */
const IME_KEY_CODE = 229;

function hasKeyboard(): boolean {
  return !matchMedia("(pointer: coarse)").matches;
}

/** Does nothing on a touch screen, where focus would raise the keyboard over what the person is reading. */
export function focusComposer(): void {
  if (hasKeyboard()) document.getElementById(TEXT_ID)?.focus({ preventScroll: true });
}

function idOf({ name, state }: PendingFile): string {
  if ("id" in state) return state.id;
  throw new Error("error" in state ? `${name} was not uploaded. Remove it first.` : `${name} is still uploading.`);
}

interface ComposerProps {
  draftKey: string;
  placeholder: string;
  /** The text and files stay in place until this succeeds. */
  onSend(text: string, fileIds: string[], attempt: Attempt): Promise<void>;
  /** Given while a run is live. */
  onStop?: () => void;
  disabled?: boolean;
  /** Where the message will go, which decides the skills that `/` offers. */
  place: SkillsQuery;
  /** Controls beside the attach button. */
  children: ReactNode;
}

export function Composer(props: ComposerProps): ReactNode {
  const { draftKey, placeholder, onSend, onStop, disabled, place, children } = props;
  const [text, setText] = useDraft(draftKey);
  const uploads = useUploads(draftKey);
  const dropping = useFileDrop(uploads.add);
  const { run, pending, error, clearError } = useAction({ refresh: false });
  const hydrated = useHydrated();
  const box = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const skills = useSkillPicker(text, setText, place);
  const canSend = (/\S/.test(text) || uploads.files.length > 0) && !disabled;

  // biome-ignore lint/correctness/useExhaustiveDependencies: the height follows the text
  useLayoutEffect(() => {
    if (!box.current || CSS.supports("field-sizing", "content")) return;
    box.current.style.height = "auto";
    box.current.style.height = `${box.current.scrollHeight}px`;
  }, [text]);

  useEffect(() => {
    if (hydrated && !location.hash) focusComposer();
  }, [hydrated]);

  function send(): void {
    if (!canSend || pending) return;
    void run(async () => {
      const fileIds = uploads.files.map(idOf);
      await onSend(text, fileIds, attemptAt(draftKey, JSON.stringify([text, fileIds])));
      endAttempt(draftKey);
      uploads.remove(uploads.files);
      // Whatever was typed while the request was under way begins the next message.
      changeDraft(draftKey, (now) => (now.startsWith(text) ? now.slice(text.length) : now));
    });
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.nativeEvent.isComposing || event.keyCode === IME_KEY_CODE) return;
    if (skills.takesKey(event)) {
      event.preventDefault();
      return;
    }
    if (event.key !== "Enter" || event.shiftKey || !hasKeyboard()) return;
    event.preventDefault();
    send();
  }

  function onPaste(event: ClipboardEvent): void {
    const files = [...event.clipboardData.files];
    const pasted = event.clipboardData.getData("text/plain");
    // Spreadsheets put a picture of the cells beside their text; file managers put the files' names beside the files.
    if (files.length === 0 || (pasted && !files.every(({ name }) => pasted.includes(name)))) return;
    event.preventDefault();
    uploads.add(files);
  }

  return (
    <div className="flex flex-col gap-2">
      <ErrorNotice error={error} />
      <div
        className={cn(
          "relative rounded-2xl border border-line-strong bg-surface shadow-card has-[textarea:focus]:border-accent/60 short:flex short:flex-wrap short:items-end",
          dropping && "border-dashed border-accent bg-accent-soft",
        )}
      >
        <SkillList picker={skills} />
        <FileChips uploads={uploads} />
        <textarea
          ref={box}
          id={TEXT_ID}
          aria-label="Message"
          rows={1}
          dir="auto"
          placeholder={dropping ? "Drop files to send them" : placeholder}
          readOnly={!hydrated}
          disabled={disabled}
          value={text}
          onChange={(event) => {
            setText(event.target.value);
            if (!event.target.value) endAttempt(draftKey);
            clearError();
          }}
          onKeyDown={onKeyDown}
          onPaste={onPaste}
          {...skills.inputProps}
          className="block field-sizing-content max-h-[35dvh] min-h-12 w-full resize-none px-4 pt-3.5 pb-1.5 text-base outline-none placeholder:text-muted sm:text-[0.9375rem] short:w-1/2"
        />
        <div className="@container flex items-center gap-0.5 p-2 pt-1 short:w-1/2 short:py-1">
          <input
            ref={picker}
            type="file"
            multiple
            hidden
            onChange={({ target }) => {
              uploads.add([...(target.files ?? [])]);
              target.value = "";
            }}
          />
          <IconButton icon={Paperclip} size="sm" label="Attach files" onClick={() => picker.current?.click()} />
          <div className="flex min-w-0 flex-1 items-center gap-0.5">{children}</div>
          {onStop && (
            <IconButton
              icon={Square}
              label="Stop"
              title="Stop (Esc)"
              variant="secondary"
              onClick={onStop}
              className="ml-1 rounded-full [&_svg]:size-3 [&_svg]:fill-current"
            />
          )}
          {(!onStop || canSend) && (
            <IconButton
              icon={ArrowUp}
              label="Send"
              variant="primary"
              disabled={!canSend}
              pending={pending}
              onClick={send}
              className="ml-1 rounded-full"
            />
          )}
        </div>
      </div>
    </div>
  );
}
