import { once } from "node:events";
import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { launch } from "./launcher";

const children = () =>
  readFileSync(`/proc/${process.pid}/task/${process.pid}/children`, "utf8").split(" ").filter(Boolean).map(Number);

async function run(script, input = "") {
  const shell = launch(script);
  shell.stdin.end(input);
  const [output] = await Promise.all([text(shell.stdout), once(shell, "exit")]);
  for (const stream of shell.stdio) stream.destroy();
  return { pid: shell.pid, output };
}

async function waitingShells() {
  await run("true");
  await expect.poll(children).toHaveLength(2);
  return children();
}

test("a shell that was started ahead runs one script, and leaves it the rest of its input", async () => {
  const waiting = await waitingShells();
  const [first, second] = [await run("LEFT=behind; cat", "the rest"), await run('echo "[$LEFT]"')];
  expect(waiting).toContain(first.pid);
  expect([first.output, second.output]).toEqual(["the rest", "[]\n"]);
});

test("a waiting shell that was killed is passed over", async () => {
  for (const pid of await waitingShells()) process.kill(pid, "SIGKILL");
  await expect.poll(children).toEqual([]);
  expect((await run("echo alive")).output).toBe("alive\n");
});
