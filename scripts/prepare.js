import { buildIfStale } from "./build.js";
import { installIfMissing } from "./install.js";

await installIfMissing();
await buildIfStale();
