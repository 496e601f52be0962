import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { config, homePath, setVariables } from "@/lib/base/config";
import { messageOf, PlainError } from "@/lib/base/plain-error";

/** Adds the variables of the home's `.env`, and makes the home. No other folder's `.env` is ever read. */
export async function loadEnvironment(): Promise<void> {
  const home = config().HOLDPOINT_HOME;
  try {
    await mkdir(home, { recursive: true, mode: 0o700 });
    if (existsSync(homePath(".env"))) process.loadEnvFile(homePath(".env"));
  } catch (error) {
    throw new PlainError(`HOLDPOINT_HOME (${home}) cannot be used: ${messageOf(error)}.`);
  }
  // As an absolute path, which holds in a child with another working directory.
  setVariables({ HOLDPOINT_HOME: home });
  config();
}
