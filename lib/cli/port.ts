import { once } from "node:events";
import { createServer, type Server } from "node:net";
import { config } from "@/lib/base/config";
import { codeOf, messageOf, PlainError } from "@/lib/base/plain-error";

export async function listenOnPort(server: Server): Promise<void> {
  const { PORT, HOLDPOINT_HOST } = config();
  try {
    await once(server.listen({ port: PORT, host: HOLDPOINT_HOST, backlog: 4096 }), "listening");
  } catch (error) {
    const code = codeOf(error);
    if (code === "EADDRINUSE")
      throw new PlainError(`Port ${PORT} is in use: stop what uses it, or set PORT to another.`);
    if (code === "EACCES") throw new PlainError(`This user may not listen on port ${PORT}: set PORT to 1024 or more.`);
    throw new PlainError(`HOLDPOINT_HOST must be an address of this machine: ${messageOf(error)}.`);
  }
}

/** So that a taken port is told at once, before anything has been started. */
export async function checkPortIsFree(): Promise<void> {
  const probe = createServer((socket) => socket.destroy());
  await listenOnPort(probe);
  await once(probe.close(), "close");
}
