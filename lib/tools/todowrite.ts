import * as z from "zod";
import { type Todo, todoSchema } from "@/lib/protocol/events";
import { defineTool } from "./tool";

function describeTodos(todos: Todo[]): string {
  if (todos.length === 0) return "The todo list is empty.";
  return ["The todo list is now:", ...todos.map(({ content, status }) => `- [${status}] ${content}`)].join("\n");
}

export const todowriteTool = defineTool({
  name: "todowrite",
  description:
    "Replace the todo list that the person sees. Use it for work of several steps, and update it as each one " +
    "starts and ends.",
  schema: z.object({ todos: z.array(todoSchema).max(100) }),
  run: async ({ todos }) => ({ output: describeTodos(todos), details: { todos } }),
});
