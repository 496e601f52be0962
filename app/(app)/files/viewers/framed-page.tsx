import { type ReactNode, use, useEffect, useEffectEvent, useRef, useState } from "react";
import { createFrame, type FrameMessage } from "@/app/ui/frame";
import { LinkedFiles } from "@/app/ui/linked-files";
import { Link } from "@/app/ui/markdown-links";
import { Notice } from "@/app/ui/notice";
import { referencedPath } from "@/lib/text/references";

const MOST_NAMED = 20;
const MOST_CHARACTERS = 200;

interface FramedPageProps {
  label: string;
  page: string;
  /** The paths of the page's files that could not be had. It may grow while the page runs. */
  missing?: Set<string>;
  /** Gives the page one of its files, as a `data:` address. */
  fileAt?(reference: string): Promise<string | null>;
}

/** Shows HTML that nobody has vetted, and names whatever it was refused. */
export function FramedPage({ label, page, missing, fileAt }: FramedPageProps): ReactNode {
  const holder = useRef<HTMLDivElement>(null);
  const { from, find } = use(LinkedFiles);
  const [blocked, setBlocked] = useState<string[]>([]);
  const [absent, setAbsent] = useState([...(missing ?? [])]);
  const [link, setLink] = useState<string | null>(null);

  const onMessage = useEffectEvent(async ({ kind, address }: FrameMessage, answer?: MessagePort) => {
    if (kind === "blocked")
      setBlocked((known) => (known.length < MOST_NAMED && !known.includes(address) ? [...known, address] : known));
    if (kind === "link") {
      const path = referencedPath(address, from);
      const open = path && find(path)?.open;
      if (open) open();
      else setLink(address);
    }
    if (kind === "file") {
      answer?.postMessage((await fileAt?.(address)) ?? null);
      setAbsent([...(missing ?? [])]);
    }
  });

  useEffect(() => {
    const { frame, port } = createFrame(page, label);
    frame.className = "size-full bg-white scheme-light";
    port.onmessage = ({ data, ports }) => onMessage({ kind: data.kind, address: String(data.address) }, ports[0]);
    // It is the app's own policy that stops the frame from going to another site.
    const onViolation = ({ effectiveDirective, blockedURI }: SecurityPolicyViolationEvent): void => {
      if (effectiveDirective === "frame-src") void onMessage({ kind: "blocked", address: blockedURI });
    };
    document.addEventListener("securitypolicyviolation", onViolation);
    holder.current?.append(frame);
    return () => {
      document.removeEventListener("securitypolicyviolation", onViolation);
      port.close();
      frame.remove();
    };
  }, [page, label]);

  return (
    <>
      {blocked.length + absent.length > 0 && (
        <Notice tone="hold" role="status" className="m-3 max-h-36 shrink-0 overflow-y-auto">
          <Names title="Blocked, since a preview has no network:" names={blocked} />
          <Names title="Not attached, or too large to load:" names={absent} />
        </Notice>
      )}
      {link && (
        <Notice role="status" className="m-3 shrink-0 [[role=status]+&]:mt-0">
          That link leads out of the preview, to <Link href={link}>{link.slice(0, MOST_CHARACTERS)}</Link>
        </Notice>
      )}
      <div ref={holder} className="min-h-0 flex-1" />
    </>
  );
}

function Names({ title, names }: { title: string; names: string[] }): ReactNode {
  if (names.length === 0) return null;
  return (
    <>
      <p className="font-medium">{title}</p>
      <ul className="font-mono text-xs/5">
        {names.slice(0, MOST_NAMED).map((name) => (
          <li key={name}>{name.slice(0, MOST_CHARACTERS)}</li>
        ))}
      </ul>
    </>
  );
}
