import { rmSync } from "node:fs";
import { join } from "node:path";
import { bundleOptions } from "./bundle.js";
import { installIfMissing } from "./install.js";
import { fail, ROOT } from "./run.js";

await installIfMissing();
await import("./checkout-env.js");

const outdir = join(ROOT, ".dev");
rmSync(outdir, { recursive: true, force: true });
const esbuild = await import("esbuild");
const bundler = await esbuild.context({ ...bundleOptions(outdir, { dev: "lib/cli/dev.ts" }), sourcemap: true });
await bundler.rebuild().catch(() => fail("The build failed: see the messages above."));
await bundler.watch();
await import(join(outdir, "dev.js"));
