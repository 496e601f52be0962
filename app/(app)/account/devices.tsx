"use client";

import { Bell } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type Obstacle, turnOnDevice, useThisDevice } from "@/app/(app)/shell/this-device";
import { api } from "@/app/ui/api";
import { Badge } from "@/app/ui/badge";
import { Button } from "@/app/ui/button";
import { ErrorNotice, Notice } from "@/app/ui/notice";
import { Card, Section } from "@/app/ui/sections";
import { Time } from "@/app/ui/time";
import { useAction } from "@/app/ui/use-action";
import { useApi } from "@/app/ui/use-api";
import type { Device, DeviceList } from "@/lib/protocol/devices";

const OBSTACLES: Record<Obstacle, string> = {
  insecure:
    "Browsers allow notifications only over HTTPS, and this page came over plain HTTP. Ask an admin for an HTTPS address.",
  not_installed:
    "An iPhone or iPad notifies only for an installed app. Tap Share, then Add to Home Screen, open Holdpoint from there, and come back to this page.",
  unsupported: "This browser does not offer push notifications. On an iPhone or iPad they need version 16.4 or later.",
  no_worker:
    "The browser would not start the part of Holdpoint that receives notifications. That happens when it does not trust the site's certificate, or may not store site data.",
  refused:
    "Notifications from Holdpoint are blocked. Allow them in the browser's settings for this site, or the phone's for this app.",
};

export function Devices({ initial }: { initial: DeviceList }): ReactNode {
  const here = useThisDevice();
  const list = useApi("GET /v1/devices", {}, { reloadOn: here.device?.id, keepOnError: true });
  const { devices, public_key } = list.data ?? initial;
  const { run, pending, error } = useAction({ refresh: false });
  const reload = (): Promise<unknown> => Promise.all([here.reload(), list.reload()]);

  return (
    <Section
      title="Notifications"
      description="Hear when something waits for you, or a scheduled run ends, even with Holdpoint closed. They never show a command or chat text. Signing out of a device turns them off there."
      actions={
        !here.obstacle &&
        !here.device && (
          <Button
            icon={Bell}
            disabled={here.device === undefined}
            pending={pending}
            onClick={() => run(() => turnOnDevice(public_key).finally(reload))}
          >
            Turn on for this device
          </Button>
        )
      }
    >
      {here.obstacle && (
        <Notice tone="hold" title="This device cannot be notified">
          {OBSTACLES[here.obstacle]}
        </Notice>
      )}
      <ErrorNotice error={error} />
      {devices.length > 0 && (
        <Card className="p-0 sm:p-0">
          <ul aria-label="Devices" className="divide-y">
            {devices.map((device) => (
              <Row
                key={device.id}
                device={device}
                isThis={device.id === here.device?.id}
                act={(work) => run(() => work().finally(reload))}
              />
            ))}
          </ul>
        </Card>
      )}
    </Section>
  );
}

interface RowProps {
  device: Device;
  isThis: boolean;
  /** Failures show above the list, since a test can find that the device has gone. */
  act(work: () => Promise<unknown>): Promise<boolean>;
}

function Row({ device: { id, name, problem, created_at }, isThis, act }: RowProps): ReactNode {
  const [test, setTest] = useState<"sending" | "sent" | null>(null);

  async function sendTest(): Promise<void> {
    setTest("sending");
    setTest((await act(() => api("POST /v1/devices/:id/test", { params: { id } }))) ? "sent" : null);
  }

  return (
    <li className="flex flex-wrap items-center gap-2 px-4 py-3">
      <div className="min-w-0 flex-1 basis-48 wrap-anywhere">
        <p className="flex flex-wrap items-center gap-2 font-medium">
          {name}
          {isThis && <Badge tone="ok">This device</Badge>}
        </p>
        <p className="text-muted">
          Added <Time value={created_at} />
        </p>
        {problem && <p className="text-danger">The last message failed. {problem}</p>}
        <p role="status" className="text-ok">
          {test === "sent" && "Sent. It should show in a few seconds."}
        </p>
      </div>
      <div className="flex gap-2">
        <Button size="sm" aria-label={`Send a test to ${name}`} pending={test === "sending"} onClick={sendTest}>
          Send a test
        </Button>
        <Button
          size="sm"
          aria-label={`Remove ${name}`}
          onClick={() => act(() => api("DELETE /v1/devices/:id", { params: { id } }))}
        >
          Remove
        </Button>
      </div>
    </li>
  );
}
