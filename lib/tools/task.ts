import * as z from "zod";
import { filledText } from "@/lib/protocol/common";
import { defineTool } from "./tool";

export const taskTool = defineTool({
  name: "task",
  description:
    "Hands a piece of work to a subagent, and gives its answer. It has your workspace, tools and rules, but sees " +
    "nothing of this conversation and cannot ask the person. It attaches files only if you say so. Use it for wide searches, and for parts that do not " +
    "depend on each other: several in one reply run side by side, so give them different files.",
  schema: z.object({
    description: filledText.max(200).describe("A few words, which the person sees."),
    prompt: filledText.max(100_000).describe("All that it needs to know, and what to answer with."),
  }),
  run() {
    throw new Error("The loop begins a subagent itself.");
  },
});
