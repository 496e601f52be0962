import { once } from "node:events";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { singleton } from "@/lib/base/singleton";
import { launch } from "./launcher";

/** Not this process's children, among which are the spares of earlier test files. */
const spares = () => singleton("spare shells", () => null)().shells.map(({ pid }) => pid);

async function run(script, input = "") {
  const shell = launch(script);
  shell.stdin.end(input);
  const [output] = await Promise.all([text(shell.stdout), once(shell, "exit")]);
  for (const stream of shell.stdio) stream.destroy();
  return { pid: shell.pid, output };
}

async function waitingShells() {
  await run("true");
  await expect.poll(spares).toHaveLength(2);
  return spares();
}

test("a shell that was started ahead runs one script, and leaves it the rest of its input", async () => {
  const waiting = await waitingShells();
  const [first, second] = [await run("LEFT=behind; cat", "the rest"), await run('echo "[$LEFT]"')];
  expect(waiting).toContain(first.pid);
  expect([first.output, second.output]).toEqual(["the rest", "[]\n"]);
});

test("a waiting shell that was killed is passed over", async () => {
  for (const pid of await waitingShells()) process.kill(pid, "SIGKILL");
  await expect.poll(spares).toEqual([]);
  expect((await run("echo alive")).output).toBe("alive\n");
});
