import { setFlagsFromString } from "node:v8";

/**
 * The HTTP and SQL parsers are WebAssembly with huge functions, which V8 takes 30 to 70 MB to optimise, for no gain that
 * shows. Call this after start-up: once a flag has changed, Node compiles its own modules without their cache.
 */
export function leaveWebAssemblyUnoptimised(): void {
  setFlagsFromString("--no-wasm-tier-up");
  setFlagsFromString("--no-wasm-dynamic-tiering");
}
