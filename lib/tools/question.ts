import * as z from "zod";
import { filledText } from "@/lib/protocol/common";
import { defineTool } from "./tool";

/** The gate does the asking; by the time this runs, the person has answered or will not. */
export const questionTool = defineTool({
  name: "question",
  description:
    "Ask the person a question and wait for the answer. Use it when a choice is theirs to make and a wrong guess " +
    "would waste work. They can always answer in their own words.",
  schema: z.object({
    question: filledText.max(10_000),
    options: z.array(filledText.max(1000)).max(20).optional().describe("Answers to choose from."),
    multiple: z.boolean().optional().describe("Whether several options may be chosen."),
  }),
  async run(_question, { response }) {
    if (response === null)
      return { output: "There was no answer. Go on with your best judgement, and say what you assumed." };
    return { output: `The person answered: ${[response].flat().join("; ")}` };
  },
});
