import { shell } from "./app";

/** Has the model run one command, approves it if it asks, and gives the result with its session. */
export async function runApproved(app, person, command, session) {
  app.model.script(shell(command), "Done.");
  const run = await person.ask("Run it", { session });
  const asked = await run.next("approval.required").catch(() => null);
  if (asked) await run.decide("once");
  await run.end();
  return { ...(await run.next("tool.completed")), asked, run, sessionId: run.sessionId };
}
