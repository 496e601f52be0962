import { useRouter } from "next/navigation";
import { useEffect, useRef } from "react";
import { useTabPosition } from "@/app/live/tab-position";
import type { Session } from "@/lib/protocol/sessions";
import { titleOf } from "./session-pages";
import { useThisDevice } from "./this-device";

const MARK = "● ";
const NOTIFY_KEY = "holdpoint:notify";

export function notificationsAreOn(): boolean {
  return "Notification" in window && Notification.permission === "granted" && localStorage.getItem(NOTIFY_KEY) === "on";
}

/** Resolves to whether they are now on, since the browser may refuse permission. */
export async function turnNotifications(on: boolean): Promise<boolean> {
  localStorage.setItem(NOTIFY_KEY, on ? "on" : "off");
  if (on && "Notification" in window) await Notification.requestPermission();
  return notificationsAreOn();
}

function useTitleMark(marked: boolean): void {
  useEffect(() => {
    if (!marked) return;
    const mark = (): void => {
      if (!document.title.startsWith(MARK)) document.title = MARK + document.title;
    };
    // The page may retitle itself meanwhile, as when a session is given its name.
    const retitled = new MutationObserver(mark);
    retitled.observe(document.head, { subtree: true, childList: true, characterData: true });
    mark();
    return () => {
      retitled.disconnect();
      document.title = document.title.replace(MARK, "");
    };
  }, [marked]);
}

/** Marks a hidden tab's title when something waits for the person, and notifies unless a push will. */
export function useAttention(sessions: Session[], inboxCount: number): void {
  const router = useRouter();
  const hidden = useTabPosition() === "hidden";
  useTitleMark(hidden && (inboxCount > 0 || sessions.some(({ status }) => status === "waiting")));

  const { device } = useThisDevice();
  const isPushed = Boolean(device && !device.problem);
  const before = useRef({ sessions, inboxCount });
  useEffect(() => {
    const known = before.current;
    before.current = { sessions, inboxCount };
    const waited = (id: string): boolean => known.sessions.some((old) => old.id === id && old.status === "waiting");
    const session = sessions.find(({ id, status }) => status === "waiting" && !waited(id));
    if (!hidden || isPushed || !(session || inboxCount > known.inboxCount) || !notificationsAreOn()) return;
    try {
      // With one tag, the browser shows one notification however many tabs are open.
      const notification = new Notification("Holdpoint is waiting for you", {
        body: session ? titleOf(session) : "An approval is in your inbox.",
        tag: "holdpoint-waiting",
      });
      notification.onclick = () => {
        window.focus();
        router.push(session ? `/sessions/${session.id}` : "/inbox");
      };
    } catch {
      // Chrome on Android notifies only from a service worker; the mark in the title remains.
    }
  }, [sessions, inboxCount, hidden, isPushed, router]);
}
