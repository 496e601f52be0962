const MAX_TOKEN = 400;
const NEXT_TOKEN = /[^ \t\r\n]/g;
const STRING_STOP = /["\\\n]/g;
const LITERAL_END = /[\s,\]}]/g;
const LITERAL = /^(?:true|false|null|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?)$/;

export class NotJson extends Error {}

/**
 * Cuts JSON into tokens as it arrives, with long strings clipped. `JSON.parse` would need the whole text in memory,
 * and would round large ids.
 */
export class JsonTokenizer {
  readonly #emit: (token: string) => void;
  #inside: "string" | "literal" | null = null;
  #token = "";
  #length = 0;
  #escaped = false;

  constructor(emit: (token: string) => void) {
    this.#emit = emit;
  }

  write(piece: string): void {
    for (let at = 0; at < piece.length; ) {
      if (this.#inside === "string") at = this.#readString(piece, at);
      else if (this.#inside === "literal") at = this.#readLiteral(piece, at);
      else at = this.#readStart(piece, at);
    }
  }

  #readStart(piece: string, from: number): number {
    const at = piece.charAt(from) > " " ? from : find(NEXT_TOKEN, piece, from);
    const char = piece.charAt(at);
    if (!char) return at;
    if ("{}[]:,".includes(char)) {
      this.#emit(char);
      return at + 1;
    }
    this.#token = "";
    this.#length = 0;
    this.#inside = char === '"' ? "string" : "literal";
    return char === '"' ? at + 1 : at;
  }

  #readString(piece: string, from: number): number {
    const at = find(STRING_STOP, piece, this.#escaped ? from + 1 : from);
    const char = piece.charAt(at);
    if (char === "\n") throw new NotJson();
    this.#escaped = char === "\\";
    this.#append(piece.slice(from, this.#escaped ? at + 1 : at));
    if (char === '"') {
      const clipped = this.#length - this.#token.length;
      const text = clipped ? `${withoutPartEscape(this.#token)}… ${clipped} more characters` : this.#token;
      this.#inside = null;
      this.#emit(`"${text}"`);
    }
    return at + 1;
  }

  #readLiteral(piece: string, from: number): number {
    const at = find(LITERAL_END, piece, from);
    this.#append(piece.slice(from, at));
    if (this.#length > MAX_TOKEN) throw new NotJson();
    if (at === piece.length) return at;
    if (!LITERAL.test(this.#token)) throw new NotJson();
    this.#inside = null;
    this.#emit(this.#token);
    return at;
  }

  /** True when the text stopped in the middle of a token. */
  get isMidToken(): boolean {
    return this.#inside !== null;
  }

  #append(text: string): void {
    this.#length += text.length;
    if (this.#token.length < MAX_TOKEN) this.#token += text.slice(0, MAX_TOKEN - this.#token.length);
  }
}

function find(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.test(text) ? pattern.lastIndex - 1 : text.length;
}

function withoutPartEscape(text: string): string {
  return text.replace(/\\+(?:u[\da-f]{0,3})?$/i, "").toWellFormed();
}
