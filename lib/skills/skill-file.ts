import { Document, isMap, parseDocument } from "yaml";
import * as z from "zod";
import { PlainError } from "@/lib/base/plain-error";
import { describeIssues } from "@/lib/protocol/errors";
import { formatBytes } from "@/lib/protocol/files";
import { plainWords } from "@/lib/protocol/plain-words";
import {
  SKILL_FILE,
  SKILL_LIMITS,
  type SkillFields,
  skillDescriptionSchema,
  skillNameSchema,
} from "@/lib/protocol/skills";
import { decodeText } from "@/lib/text/decode";

/** A SKILL.md that has been read. `source` is all of it. */
export type SkillFile = SkillFields & { source: string };

const FRONT_MATTER = /^\s*---[ \t]*\n((?:[^\n]*\n)*?)---[ \t]*(?:\n|$)/;
/** Other agents accept these two without the quotes that YAML needs, so published skills often lack them. */
const UNQUOTED = /^(description: +(?=[^\s"'>|[{].*: )|argument-hint: +(?=\[))(.*)$/gm;

const headerSchema = z.object({ name: skillNameSchema, description: skillDescriptionSchema });

function checkSourceSize(bytes: number): void {
  if (bytes <= SKILL_LIMITS.sourceBytes) return;
  throw new PlainError(
    `${SKILL_FILE} is over ${formatBytes(SKILL_LIMITS.sourceBytes)}. Move detail into files beside it.`,
  );
}

function split(source: string): { header: Document; body: string } {
  const [whole, yaml] = FRONT_MATTER.exec(source) ?? [];
  if (whole === undefined || yaml === undefined)
    throw new PlainError(`${SKILL_FILE} must begin with a name and a description between two lines of ---.`);
  if (yaml.length > SKILL_LIMITS.frontMatterChars)
    throw new PlainError(`The front matter of ${SKILL_FILE} is over ${SKILL_LIMITS.frontMatterChars} characters.`);
  // The line end stands for the opening dashes, so that an error has the file's own line number.
  const parse = (text: string): Document => parseDocument(`\n${text}`, { schema: "failsafe" });
  // Text that was copied from a web page has no-break spaces, which YAML does not take for spaces.
  const spaced = yaml.replaceAll("\u00a0", " ");
  let header = parse(spaced);
  if (header.errors[0]) header = parse(spaced.replace(UNQUOTED, (_, key, value) => key + JSON.stringify(value)));
  const problem = header.errors[0]?.message.split(":\n")[0];
  if (problem) throw new PlainError(`The front matter of ${SKILL_FILE} is not valid YAML: ${problem}.`);
  return { header, body: source.slice(whole.length).trim() };
}

export function parseSkillFile(source: string): SkillFile {
  checkSourceSize(Buffer.byteLength(source));
  const { header, body } = split(source);
  // Only these two are resolved, so no other field's aliases can be expanded without end.
  const given = isMap(header.contents) ? { name: header.get("name"), description: header.get("description") } : {};
  const parsed = headerSchema.safeParse(given, { error: plainWords });
  if (!parsed.success) throw new PlainError(`In ${SKILL_FILE}, ${describeIssues(parsed.error)}.`);
  return { ...parsed.data, instructions: body, source };
}

export async function readSkillFile(bytes: Uint8Array): Promise<SkillFile> {
  checkSourceSize(bytes.length);
  const text = await decodeText(bytes);
  if (text === null) throw new PlainError(`${SKILL_FILE} is not text.`);
  return parseSkillFile(text.replace(/\r\n?/g, "\n"));
}

/** Keeps whatever else the front matter of `earlier` holds, such as a licence. */
export function writeSkillFile({ name, description, instructions }: SkillFields, earlier?: string): SkillFile {
  const header = earlier ? split(earlier).header : new Document({});
  header.set("name", name);
  header.set("description", description);
  const yaml = header.toString({ lineWidth: 0, verifyAliasOrder: false });
  return parseSkillFile(`---\n${yaml}---\n\n${instructions.trim()}\n`.replace(/\r\n?/g, "\n"));
}
