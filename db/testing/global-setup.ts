import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "vitest/node";
import { Cluster } from "@/db/embedded/cluster";

declare module "vitest" {
  interface ProvidedContext {
    clusterFolder: string;
  }
}

/** Only names the run's cluster and clears it away. The first test that needs a database starts it. */
export default async function setup(project: TestProject): Promise<() => Promise<void>> {
  const folder = await mkdtemp(join(tmpdir(), "holdpoint-db-"));
  project.provide("clusterFolder", folder);
  return async () => {
    await new Cluster(folder, { durable: false }).stop();
    await rm(folder, { recursive: true, force: true, maxRetries: 5 });
  };
}
