import { buildIfStale } from "./build.js";
import { installIfMissing } from "./install.js";

installIfMissing();
await buildIfStale();
