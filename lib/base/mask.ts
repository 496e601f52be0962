export const MASK = "[masked]";

const TOKEN_SHAPES = [
  /\b(?:sk|rk)[-_][\w-]{16,}/g,
  /\b(?:gh[pousr]_|github_pat_|glpat-|npm_|xox[abeprs]-|hp_|whsec_|AIza)[\w+/=-]{16,}/g,
  /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g,
  /\beyJ[\w-]{8,2000}\.[\w-]{8,8000}\.[\w-]{8,2000}/g,
  /-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----[^-]*(?:-----END [A-Z ]{0,30}PRIVATE KEY-----)?/g,
];

const SECRET_NAME = "(?:password|passwd|secret|token|api[_-]?key|access[_-]?key|private[_-]?key)";
const VALUE = `(?:"[^"$\\n]+"|'[^'\\n]+'|[^\\s"'$;&|][^\\s"';&|]*)`;

/** The first group of each is the label, which stays. */
const LABELLED_VALUES = [
  /(:\/\/[^\s:/@]{0,200}:)[^\s/@$]{1,500}(?=@)/g,
  /(\b(?:Bearer|Authorization: ?(?:Basic|token)) )[\w.~+/=-]{8,}/gi,
  new RegExp(`(${SECRET_NAME}(?:[_-]\\w{1,30})?=|${SECRET_NAME}": ?|--[a-z-]{0,30}${SECRET_NAME} (?!-))${VALUE}`, "gi"),
];

/** Hides what looks like a credential. It goes by shape, so it stops accidents and no more. */
export function maskSecrets(text: string): string {
  const unlabelled = TOKEN_SHAPES.reduce((result, shape) => result.replace(shape, MASK), text);
  return LABELLED_VALUES.reduce((result, shape) => result.replace(shape, `$1${MASK}`), unlabelled);
}

const SECRET_KEY = new RegExp(`(?:${SECRET_NAME}|authorization|cookie)$`, "i");

/** `maskSecrets` over every string in a JSON value, also hiding strings whose key names a secret. */
export function maskDeep<T>(value: T): T {
  return JSON.parse(JSON.stringify(value), (key, item: unknown) => {
    if (typeof item !== "string") return item;
    return SECRET_KEY.test(key) ? MASK : maskSecrets(item);
  });
}
