import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { resolve } from "node:path";
import { config, homePath, setVariables } from "@/lib/base/config";
import { proxyWarnings } from "@/lib/base/network/proxy";
import { certificatesIn } from "@/lib/base/network/roots";
import { messageOf, PlainError } from "@/lib/base/plain-error";
import { terminal } from "./terminal";

/** Adds the variables of the home's `.env`, and makes the home. No other folder's `.env` is ever read. */
export async function loadEnvironment(): Promise<void> {
  const home = config().HOLDPOINT_HOME;
  const inheritedRoots = process.env.NODE_EXTRA_CA_CERTS;
  try {
    await mkdir(home, { recursive: true, mode: 0o700 });
    if (existsSync(homePath(".env"))) process.loadEnvFile(homePath(".env"));
  } catch (error) {
    throw new PlainError(`HOLDPOINT_HOME (${home}) cannot be used: ${messageOf(error)}.`);
  }
  // As an absolute path, which holds in a child with another working directory.
  setVariables({ HOLDPOINT_HOME: home });
  config();
  for (const warning of proxyWarnings()) terminal.warn(warning);
  // The web server works in another folder. Node has itself warned if an inherited file is missing.
  const given = process.env.NODE_EXTRA_CA_CERTS;
  if (given) process.env.NODE_EXTRA_CA_CERTS = inheritedRoots ? resolve(given) : checkedRoots(resolve(home, given));
}

function checkedRoots(path: string): string {
  if (certificatesIn(path).length > 0) return path;
  throw new PlainError(`NODE_EXTRA_CA_CERTS must be a readable file of PEM certificates, and ${path} is not.`);
}
