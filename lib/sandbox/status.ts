import { config } from "@/lib/base/config";
import { codeOf, messageOf } from "@/lib/base/plain-error";
import { singleton } from "@/lib/base/singleton";
import { runInJail } from "./bubblewrap";
import { describeLimits } from "./limits";
import { leaseNetwork } from "./network";
import { systemView } from "./system-folders";

export interface SandboxStatus {
  working: boolean;
  problem: string | null;
  remedy: string | null;
  /** The limits that apply to a command on this machine. */
  limits: string[];
}

const PROBE_TIMEOUT_MS = 30_000;

function notWorking(problem: string, remedy: string): SandboxStatus {
  return { working: false, problem, remedy, limits: describeLimits(false) };
}

function diagnose(error: unknown): SandboxStatus {
  const message = messageOf(error);
  if (codeOf(error) === "ENOENT" && message.includes("bwrap")) {
    return notWorking(
      "Bubblewrap is not installed.",
      "Run `sudo apt install bubblewrap` (or dnf, pacman, apk), then restart Holdpoint.",
    );
  }
  if (/nsenter.*not found|spawn bash/.test(message)) {
    return notWorking(
      "The sandbox needs bash and nsenter.",
      "Run `sudo apt install bash util-linux`, then restart Holdpoint.",
    );
  }
  return notWorking(
    `Bubblewrap cannot make a sandbox here: ${message}`,
    "Allow user namespaces, then restart Holdpoint. On Ubuntu: `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`. " +
      "In Docker: `--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined`.",
  );
}

/** Runs a real command the way every later one runs, which also leaves a network ready for the first. */
async function probe(): Promise<void> {
  const network = await leaseNetwork("probe");
  try {
    const { mounts, searchPath } = systemView([], []);
    const jail = { mounts, variables: { PATH: searchPath.join(":") }, cwd: "/", enterNetwork: network.enter };
    const exitCode = await runInJail("true", jail, { signal: AbortSignal.timeout(PROBE_TIMEOUT_MS), onOutput() {} });
    if (exitCode !== 0) throw new Error(`A trial command ended with status ${exitCode}.`);
  } finally {
    network.release();
  }
}

const machineStatus = singleton("sandbox status", async (): Promise<SandboxStatus> => {
  if (process.platform !== "linux") {
    return notWorking("The sandbox needs Linux.", "Run Holdpoint in a Linux virtual machine or container.");
  }
  return probe().then(() => ({ working: true, problem: null, remedy: null, limits: describeLimits(true) }), diagnose);
});

export async function sandboxStatus(): Promise<SandboxStatus> {
  if (config().HOLDPOINT_SANDBOX !== "off") return machineStatus();
  return notWorking(
    "HOLDPOINT_SANDBOX is off.",
    "Run `unset HOLDPOINT_SANDBOX` or take it out of .env, then restart Holdpoint.",
  );
}
