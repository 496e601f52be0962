import type { Skill } from "@/lib/protocol/skills";

/** Skills past this are listed by name alone. */
const MOST_DESCRIBED_CHARS = 16_000;

const HOW =
  "When a task fits one of these, call `skill` with its name before you begin, and follow what it gives you. A " +
  "message that starts with /NAME asks for that skill. Call it again if its instructions or files are no longer at hand.";

export function describeSkills(skills: Skill[]): string | null {
  if (skills.length === 0) return null;
  let room = MOST_DESCRIBED_CHARS;
  const lines = skills.map(({ name, description }) => {
    room -= description.length;
    return room < 0 ? `- ${name}` : `- ${name}: ${description.replace(/\s+/g, " ")}`;
  });
  return [HOW, ...lines].join("\n");
}
