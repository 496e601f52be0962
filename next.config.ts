import type { NextConfig } from "next";

const config: NextConfig = {
  output: "standalone",
  outputFileTracingRoot: import.meta.dirname,
  // The tracer takes paths that are only known at run time for the whole checkout, and images are never resized.
  outputFileTracingExcludes: { "*": ["**/node_modules/{sharp,@img,typescript,@typescript}/**"] },
  images: { unoptimized: true },
  // `npm test` runs tsc over everything, tests included.
  typescript: { ignoreBuildErrors: true },
  poweredByHeader: false,
  devIndicators: false,
  agentRules: false,
  experimental: { turbopackSourceMaps: process.env.NODE_ENV === "development" },
};

export default config;
