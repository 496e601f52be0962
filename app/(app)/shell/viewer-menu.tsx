import { Bell, BellOff, ChevronsUpDown, LogOut, UserRound } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useEffect, useState } from "react";
import { forgetDrafts } from "@/app/(app)/composer/use-draft";
import { api } from "@/app/ui/api";
import { Menu, MenuChoices, MenuItem, MenuSeparator } from "@/app/ui/menu";
import { ErrorNotice } from "@/app/ui/notice";
import { applyTheme, parseTheme, type Theme } from "@/app/ui/theme";
import { useAction } from "@/app/ui/use-action";
import type { Actor } from "@/lib/protocol/common";
import { unsubscribe, useThisDevice } from "./this-device";
import { notificationsAreOn, turnNotifications } from "./use-attention";

const THEMES = [
  { value: "system", label: "Follow the system" },
  { value: "light", label: "Light" },
  { value: "dark", label: "Dark" },
] as const;

async function signOut(): Promise<void> {
  // Signing out removes the device too, but a login that has expired cannot be signed out of.
  await unsubscribe().catch(() => {});
  await api("POST /v1/logout");
  forgetDrafts();
  location.assign("/login");
}

export function ViewerMenu({ viewer }: { viewer: Actor }): ReactNode {
  const router = useRouter();
  const { run, error } = useAction({ refresh: false });
  const [theme, setTheme] = useState<Theme>("system");
  const [notifying, setNotifying] = useState(false);
  const { device } = useThisDevice();
  useEffect(() => {
    setTheme(parseTheme(document.documentElement.dataset.theme));
    setNotifying(notificationsAreOn());
  }, []);

  function chooseTheme(chosen: Theme): void {
    applyTheme(chosen);
    setTheme(chosen);
  }

  async function toggleNotifications(): Promise<void> {
    const on = await turnNotifications(!notifying);
    setNotifying(on);
    if (!notifying && !on)
      throw new Error("Your browser blocks notifications from this site, or needs HTTPS for them.");
  }

  const trigger = (
    <button type="button" className="flex w-full items-center gap-2.5 rounded-lg px-2 py-1.5 text-left hover:bg-hover">
      <span
        aria-hidden
        className="grid size-7 shrink-0 place-items-center rounded-full bg-accent-soft text-xs font-semibold text-accent uppercase"
      >
        {Array.from(viewer.name)[0]}
      </span>
      <span className="min-w-0 flex-1 leading-tight">
        <span className="block truncate font-medium">{viewer.name}</span>
        <span className="block text-xs text-muted capitalize">{viewer.role}</span>
      </span>
      <ChevronsUpDown aria-hidden className="size-4 text-muted" />
    </button>
  );

  return (
    <>
      <ErrorNotice error={error} className="mb-2 flex-nowrap" />
      <Menu trigger={trigger} align="start" className="w-64">
        <MenuItem icon={UserRound} onSelect={() => router.push("/account")}>
          Account and tokens
        </MenuItem>
        {device ? (
          <MenuItem icon={Bell} onSelect={() => router.push("/account")}>
            Notifications are on
          </MenuItem>
        ) : (
          <MenuItem icon={notifying ? BellOff : Bell} onSelect={() => run(toggleNotifications)}>
            {notifying ? "Turn off notifications" : "Notify me when the agent waits"}
          </MenuItem>
        )}
        <MenuSeparator />
        <MenuChoices label="Appearance" value={theme} choices={THEMES} onChange={chooseTheme} />
        <MenuSeparator />
        <MenuItem icon={LogOut} onSelect={() => run(signOut)}>
          Sign out
        </MenuItem>
      </Menu>
    </>
  );
}
