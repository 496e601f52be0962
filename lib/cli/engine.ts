import { setFlagsFromString } from "node:v8";

/** Call this after start-up: once a flag has changed, Node compiles its own modules without their cache. */
export function keepEngineSmall(): void {
  // The HTTP and SQL parsers are WebAssembly with huge functions, which take 30 to 70 MB to optimise for no gain that shows.
  setFlagsFromString("--no-wasm-tier-up");
  setFlagsFromString("--no-wasm-dynamic-tiering");
  // On a large machine V8 lets garbage grow to several times what is in use.
  setFlagsFromString("--heap-growing-percent=50");
}
