import { PlainError } from "@/lib/base/plain-error";

const MAX_REFS = 100;

export interface RefUpdate {
  from: string;
  to: string;
  ref: string;
}

/** The start of the body that `git push` sends. */
export interface PushCommands {
  updates: RefUpdate[];
  capabilities: string[];
  options: string[];
  /** Where the pack begins. */
  packOffset: number;
}

export const isZero = (id: string): boolean => /^0+$/.test(id);

function packet(data: Buffer | string): Buffer {
  const bytes = Buffer.from(data);
  return Buffer.concat([Buffer.from((bytes.length + 4).toString(16).padStart(4, "0")), bytes]);
}

const FLUSH = Buffer.from("0000");

/** The packets up to the next flush; null when the bytes are not such packets. */
function packetsFrom(bytes: Buffer, start: number): { packets: Buffer[]; end: number } | null {
  const packets: Buffer[] = [];
  for (let at = start; ; ) {
    const digits = bytes.toString("latin1", at, at + 4);
    const length = /^[\da-f]{4}$/.test(digits) ? Number.parseInt(digits, 16) : Number.NaN;
    if (length === 0) return { packets, end: at + 4 };
    if (!(length > 4 && at + length <= bytes.length)) return null;
    packets.push(bytes.subarray(at + 4, at + length));
    at += length;
  }
}

const lineOf = (bytes: Buffer): string => bytes.toString().replace(/\n$/, "");

/** Refuses whatever it does not fully understand, since the server might understand more. */
export function readPushCommands(start: Buffer): PushCommands {
  const unreadable = new PlainError(
    `This push cannot be judged: it is signed, malformed, or has over ${MAX_REFS} refs.`,
  );
  const commands = packetsFrom(start, 0);
  const lines = commands?.packets.map(lineOf).filter((line) => !/^shallow [\da-f]{40,64}$/.test(line)) ?? [];
  if (!commands || lines.length === 0 || lines.length > MAX_REFS) throw unreadable;
  const capabilities = lines.flatMap((line) => line.split("\0").slice(1).join(" ").split(" "));
  const updates = lines.map((line) => {
    const [, from, to, ref] = /^([\da-f]{40,64}) ([\da-f]{40,64}) (refs\/[^\p{Cc} ]+)(?:\0|$)/u.exec(line) ?? [];
    if (!from || !to || !ref || /\/\/|\.\.|\/\.|\/$/.test(ref)) throw unreadable;
    return { from, to, ref };
  });
  const options = capabilities.includes("push-options")
    ? packetsFrom(start, commands.end)
    : { ...commands, packets: [] };
  if (!options) throw unreadable;
  return { updates, capabilities, options: options.packets.map(lineOf), packOffset: options.end };
}

/** What comes before the pack in one of Holdpoint's own pushes. The server refuses it unless the ref is still at `from`. */
export function pushCommand({ from, to, ref }: RefUpdate): Buffer {
  const format = to.length === 64 ? " object-format=sha256" : "";
  return Buffer.concat([packet(`${from} ${to} ${ref}\0 report-status side-band-64k${format}`), FLUSH]);
}

/** The answer with which git prints the reason beside each ref. It shows nothing of an HTTP error's body. */
export function pushRefusal({ updates, capabilities }: PushCommands, reason: string): Buffer {
  const line = reason.replace(/\s+/g, " ").slice(0, 500);
  const report = [packet("unpack ok\n"), ...updates.map(({ ref }) => packet(`ng ${ref} ${line}\n`)), FLUSH];
  if (!capabilities.includes("side-band-64k")) return Buffer.concat(report);
  return Buffer.concat([...report.map((part) => packet(Buffer.concat([Buffer.of(1), part]))), FLUSH]);
}

/** What a server said of a push, in words. It answers 200 to one that it refuses, too. */
export function readPushReport(answer: Buffer): { accepted: boolean; text: string } {
  const outer = packetsFrom(answer, 0)?.packets ?? [];
  const band = (number: number): Buffer =>
    Buffer.concat(outer.filter((part) => part[0] === number).map((part) => part.subarray(1)));
  const isBanded = outer.some((part) => (part[0] ?? 0) <= 3);
  const lines = (isBanded ? (packetsFrom(band(1), 0)?.packets ?? []) : outer).map(lineOf);
  const results = lines
    .filter((line) => line !== "unpack ok" && !line.startsWith("option "))
    .map((line) => line.replace(/^ok /, "The server accepted ").replace(/^ng (\S+)/, "The server refused $1:"));
  const accepted = results.length > 0 && results.every((line) => line.startsWith("The server accepted "));
  const text = [...results, `${band(2)}${band(3)}`.trim()].filter(Boolean).join("\n");
  return { accepted, text: text || "The server's answer does not say whether it took the push." };
}

/** Has git send a pack that needs no other objects, so that its commits can be read wherever the clone is. */
export function withoutThinPacks(advertisement: Buffer): Buffer {
  const service = packetsFrom(advertisement, 0);
  const [first] = (service && packetsFrom(advertisement, service.end)?.packets) ?? [];
  if (!service || !first?.includes(0)) return advertisement;
  const [before, after] = [
    advertisement.subarray(0, service.end),
    advertisement.subarray(service.end + 4 + first.length),
  ];
  const line = first.toString("latin1").replace("\0", "\0no-thin ");
  return Buffer.concat([before, packet(Buffer.from(line, "latin1")), after]);
}
