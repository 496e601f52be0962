import { JsonTokenizer, NotJson } from "./json-tokens";
import { detach } from "./lines";
import { BUDGET } from "./sizes";

const MAX_DEPTH = 100;
/** How many members of one shape are shown. Plain values are small, and say less each. */
const SAMPLES = { container: 3, value: 20 };
const MAX_SHAPES = 12;
/** An object with more keys than this is a table of records, and is sampled like an array. */
const RECORD_KEYS = 40;
/** Room that a container leaves for its parent's other members. */
const SHRINK_PER_LEVEL = 0.9;

type KeyRole = "state" | "error" | "success";
const keys = (role: KeyRole, names: string) => names.split(" ").map((name) => [`"${name}"`, role] as const);
const KEY_ROLES = new Map<string, KeyRole>([
  ...keys("state", "status state level severity result outcome conclusion phase health type kind"),
  ...keys("error", "err error errors exception failure failures failuremessages errormessage error_message"),
  ...keys("success", "ok success passed healthy valid"),
]);
const EMPTY = /^(?:null|false|0|""|\[\]|\{\})$/;
const BAD_STATE = /^"?(?:fail|error|fatal|critical|crash|unhealthy|timed?[ _-]?out|denied|rejected|5\d\d$)/i;
const BAD_TEXT = /^"(?:\w*(?:Error|Exception):|ERROR\b|FAIL|FATAL\b|failed"|error")/;

interface Value {
  text: string;
  shape: string;
  failed: boolean;
}

interface Member extends Value {
  index: number;
}

/** An array or object that is still being read. */
class Container {
  key: string | null = null;
  readonly #members: Member[] = [];
  readonly #shapes = new Map<string, number>();
  #last: Member | undefined;
  #shape = "";
  #failures = 0;
  #size = { failed: 0, other: 0 };

  constructor(
    readonly isObject: boolean,
    readonly room: number,
  ) {}

  add(value: Value): void {
    const { key } = this;
    const index = this.#last ? this.#last.index + 1 : 0;
    const role = key ? roleOf(key) : null;
    const failed = value.failed || isFailure(role, value.text);
    const member = { index, failed, shape: value.shape, text: key ? `${key}:${value.text}` : value.text };
    if (key && index < RECORD_KEYS)
      this.#shape += role === "state" || role === "success" ? member.text.slice(0, 60) : key;
    if (failed) this.#failures += 1;

    const pile = failed ? "failed" : "other";
    const wanted = this.#isSample(value) || failed || (this.isObject && index < RECORD_KEYS);
    if (wanted && this.#size[pile] < this.room) {
      this.#size[pile] += member.text.length;
      this.#members.push(index > RECORD_KEYS ? { ...member, text: detach(member.text) } : member);
    }
    this.#last = member;
    this.key = null;
  }

  close(): Value {
    const total = this.#last ? this.#last.index + 1 : 0;
    const members =
      this.#last && this.#members.at(-1)?.index !== total - 1 ? [...this.#members, this.#last] : this.#members;
    const shown = this.#fit(this.isObject && total > RECORD_KEYS ? sampleRecords(members) : members);
    const parts = shown.map((member) => member.text);
    if (shown.length < total) {
      const failures = this.#failures - shown.filter((member) => member.failed).length;
      const note = `${total - shown.length} of ${total} ${this.isObject ? "keys" : "items"} left out`;
      const counted = failures ? `${note}, ${failures} of them failures` : note;
      const firstGap = shown.findIndex((member, position) => member.index !== position);
      parts.splice(firstGap < 0 ? parts.length : firstGap, 0, this.isObject ? `"…":"${counted}"` : `"… ${counted}"`);
    }
    const text = this.isObject ? `{${parts.join(",")}}` : `[${parts.join(",")}]`;
    return { text, shape: this.isObject ? `{${this.#shape}` : "[", failed: this.#failures > 0 };
  }

  #isSample({ shape }: Value): boolean {
    const seen = this.#shapes.get(shape) ?? 0;
    if (!seen && this.#shapes.size >= MAX_SHAPES) return false;
    this.#shapes.set(shape, seen + 1);
    return seen < (isContainer(shape) ? (this.#shapes.size > 1 ? 1 : SAMPLES.container) : SAMPLES.value);
  }

  /** Short members first, since they are usually the totals, then failures, then the rest in order. */
  #fit(members: Member[]): Member[] {
    if (members.reduce((sum, member) => sum + member.text.length + 1, 0) <= this.room) return members;
    const rank = (member: Member): number => (member.text.length < 100 && !member.failed ? 0 : member.failed ? 1 : 2);
    let room = this.room;
    return members
      .toSorted((a, b) => rank(a) - rank(b))
      .filter(({ text }) => {
        if (text.length >= room) return false;
        room -= text.length + 1;
        return true;
      })
      .sort((a, b) => a.index - b.index);
  }
}

function isContainer(shape: string): boolean {
  return shape.startsWith("{") || shape === "[";
}

/** The first keys were kept before the object turned out to be a table. */
function sampleRecords(members: Member[]): Member[] {
  let records = 0;
  return members.filter(
    ({ index, failed, shape }) =>
      failed || index >= RECORD_KEYS || !isContainer(shape) || ++records <= SAMPLES.container,
  );
}

function roleOf(key: string): KeyRole | null {
  return KEY_ROLES.get(key.toLowerCase()) ?? null;
}

function isFailure(role: KeyRole | null, text: string): boolean {
  if (role === "success") return text === "false";
  if (role === "error") return !EMPTY.test(text);
  return (role === "state" ? BAD_STATE : BAD_TEXT).test(text);
}

/**
 * Folds one JSON array or object to valid JSON that holds a few members of each shape, every member that reports a
 * failure, and a count of the rest. Null when the text is anything else.
 */
export async function foldJson(pieces: AsyncIterable<string>): Promise<string | null> {
  const open: Container[] = [];
  let result: string | null = null;

  const tokenizer = new JsonTokenizer((token) => {
    const parent = open.at(-1);
    if (result !== null || open.length > MAX_DEPTH) throw new NotJson();
    if (token === "{" || token === "[") {
      open.push(new Container(token === "{", parent ? Math.max(2000, parent.room * SHRINK_PER_LEVEL) : BUDGET));
    } else if (!parent) throw new NotJson();
    else if (token === "}" || token === "]") {
      if (parent.isObject !== (token === "}")) throw new NotJson();
      const value = parent.close();
      open.pop();
      if (open.length) open.at(-1)?.add(value);
      else result = value.text;
    } else if (token !== "," && token !== ":") {
      if (parent.isObject && parent.key === null) parent.key = token;
      else parent.add({ text: token, shape: token.startsWith('"') ? "string" : "literal", failed: false });
    }
  });

  try {
    for await (const piece of pieces) tokenizer.write(piece);
    return tokenizer.isMidToken ? null : result;
  } catch (error) {
    if (error instanceof NotJson) return null;
    throw error;
  }
}
