import { withoutColour } from "./lines";

export type LineKind =
  | "pass"
  | "progress"
  | "failure"
  /** Words such as "cannot" or "timeout", which often mean a failure and often do not. */
  | "suspect"
  | "warning"
  | "summary"
  | "change"
  /** A stack frame inside a runtime or a dependency. */
  | "library"
  | "plain";

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map((pattern) => pattern.source).join("|"));

/** Whole words, and not parts of `-Werror`, `src/error.c` or `error-chain`. */
const words = (list: string): RegExp => new RegExp(`(?<![\\w/.-])(?:${list})(?![\\w/]|[.-]\\w)`, "i");

const FAILED_MARK = anyOf(
  /^(?:[✗✘✕✖×❌⨯●]|not ok\b|(?:--- )?FAIL|ERROR\b|E {2,}|_{3,} \S|\[ *FAILED|\d{1,4}\) \S)/,
  /(?:\.\.\.|…) ?(?:FAIL|ERROR)|^[^\s:]+::\S.* (?:FAILED|ERROR)\b/,
  /^(?:\S+ )?(?=[.sxXFE]{10})[.sxX]*[FE][.sxXFE]*(?: +\[ *\d+%\])?$/,
);

const PASSED_MARK = anyOf(
  /^(?:[✓✔√✅]|ok\s+(?:\d|\S+\s+(?:\d|\(cached))|(?:--- )?PASS(?:ED)?\b|\[ *(?:OK|PASS(?:ED)?|ok) *\]|\(pass\))/,
  /(?:\.\.\.|…) ?(?:ok|OK|passed|Passed|PASS)\b(?! but)|\sPASSED(?: +\[ *\d+%\])?$/,
);

/** Lines that name a test or a step, whose words say nothing of how it went. */
const STEP = anyOf(
  /^(?:# Subtest: |=== (?:RUN|PAUSE|CONT) |\[ RUN +\]|[▶↓○﹣] |--- SKIP)|\.\.\. (?:skipped|ignored|expected failure)/,
  /^(?:Compiling|Checking|Downloading|Downloaded|Fresh|Adding) [\w-]+ v\d/,
  /^(?:gcc|g\+\+|cc|c\+\+|clang|clang\+\+|ar|ranlib) +(?:-|\S+\.[co]\b|rc|cr|lib)/,
  /^npm (?:http (?:fetch \w+ [23]|cache)|timing|sill|verb)/,
);

const PROGRESS = anyOf(
  /^(?:Compiling|Building|Downloading|Fetching|Collecting|Unpacking|Preparing|Selecting|Setting up|Using cached) /,
  /^(?:Requirement already satisfied|Get:\d|Hit:\d|(?:CC|CXX|LD|AR) |\[ *\d+(?:%|\/\d+)\]|[⠀-⣿])/,
  /^make(?:\[\d+\])?: (?:Entering|Leaving) |\d%.{0,3}(?:\(\d+\/\d+\)|[[|][=#>█-▏ .-]{5})/,
  /[[|][=#>█-▏░ .-]{10,200}[\]|] *\d|^(?:\S+ )?\.{10}[.s]*(?: +\[ *\d+%\])?$/,
);

/** Source that a compiler or test runner quotes beside its line numbers. */
const QUOTED_SOURCE = /^(?:> *)?\d+ *[|│](?: |$)|^[|│] *[\^~-]/;

const LIBRARY_FRAME = anyOf(
  /^(?:at |❯ ).{0,300}(?:node_modules\/|\bnode:|\/rustc\/|<anonymous>\)$)|^[\w .<>]{1,80} \(node:[\w/]+:\d+:\d+\)$/,
  /^at (?:java\.|jdk\.|sun\.|org\.junit\.)|^\d+: (?:__rust|core::|std::|<)/,
);

const NOTHING_WRONG =
  /(?<![\w.])(?:0|no|zero|without) (?:errors?|fail(?:ed|ures?|ing)|warnings?)\b|\b(?:errors?|fail(?:ed|ures?)?|warnings?)"?(?:[:=] ?| +)(?:0(?![\w.])|null\b|nil\b|none\b|false\b|""|\[\])/gi;

const FAILURE_WORD = words(
  "errors?|fail(?:s|ed|ing|ures?)?|fatal|panic(?:ked)?|exception|traceback|assertion|abort(?:ed|ing)?|crash(?:ed)?|" +
    "critical|killed|segfault|segmentation fault|core dumped|out of memory|undefined reference|command not found|" +
    "permission denied|no such file|(?:exit(?:ed)?|returned)(?: with)?(?: code| status):? [1-9]\\d*",
);

const FAILURE_SHAPE = anyOf(
  /[a-zA-Z](?:Error|Exception)(?::|$| \[)|\bERR[!_ \]]|\bCONFLICT\b|\bSIG(?:SEGV|ABRT|KILL|BUS)\b|\*\*\* |[✗✘✖❌]/,
  /\bE(?:NOENT|ACCES|PERM|CONN[A-Z]+|TIMEDOUT|ADDRINUSE|NOSPC)\b|\[(?:rejected|emerg|crit)\]|^[EF]\d{4} \d|^E: /,
  /(?:HTTP\/[\d.]+"? |\b(?:GET|POST|PUT|PATCH|DELETE) \S{1,300} |\bstatus"?[=:]?) ?5\d\d\b|"level":[56]0\b/,
);

const WARNING_WORD = words("warn(?:ings?)?|deprecated|\\w{1,40}Warning");

const SUSPECT_WORD = words(
  "cannot|can't|could not|couldn't|unable|denied|refused|rejected|timed out|timeout|invalid|missing|not found|" +
    "mismatch|unexpected|expected|corrupt(?:ed)?|broken|unreachable|unresolved|violat(?:es|ion)|exceeded|differs?",
);

const SUMMARY = anyOf(
  /^(?:Test Files|Test Suites:|Tests:?|Duration|Time:) +\d|^[#ℹ] (?:tests|pass|fail|skipped) \d+$|^test result: /,
  /^Ran \d+ tests?|^OK(?: \(|$)|^(?:=+ )?\d+ (?:passed|passing|pending|skipped|examples|files? changed)\b/,
  /^(?:added|removed|changed|audited|found) \d+ |^Finished |^BUILD SUCCESS|^Successfully |^\d+ \w+ severity /,
);

const CHANGE = anyOf(
  /^(?:modified|deleted|renamed|new file|both modified): |^(?:create|delete) mode \d|^(?:[MADR]{1,2}|\?\?)\s+\S+$/,
  /^\S+ +\| +(?:\d+ [+-]*|Bin .*)$|^[+-] [@\w][\w./-]*(?:@|==| )\d\S*$|^(?:[Cc]reated|[Uu]pdated|[Dd]eleted|[Rr]emoved) /,
);

/** CI systems and task runners put a time or a name before each line. */
const PREFIX =
  /^(?:\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d[\d.,]*Z?\]? +|[\w@/-]{1,60}:[\w-]{1,30}: |[\w.-]{1,40} +\| (?=\D))/;

export function classify(text: string): LineKind {
  const whole = text.trimStart();
  const line = whole.replace(PREFIX, "").trimStart();
  if (FAILED_MARK.test(line)) return "failure";
  if (PASSED_MARK.test(line)) return "pass";
  if (STEP.test(line)) return "progress";
  if (QUOTED_SOURCE.test(whole)) return "plain";
  if (LIBRARY_FRAME.test(line)) return "library";

  const severity = severityOf(whole);
  if (severity) return severity;
  if (SUMMARY.test(line)) return "summary";
  if (SUSPECT_WORD.test(line)) return "suspect";
  if (PROGRESS.test(line)) return "progress";
  return CHANGE.test(whole) ? "change" : "plain";
}

/** The first word wins: "warning: unused variable 'error'" is a warning. A count of failures always wins. */
function severityOf(text: string): "failure" | "warning" | null {
  if (failureIndex(text) < 0 && !WARNING_WORD.test(text)) return null;
  const line = text.replace(NOTHING_WRONG, "");
  const failure = failureIndex(line);
  const warning = line.search(WARNING_WORD);
  if (warning < 0) return failure < 0 ? null : "failure";
  return failure >= 0 && (failure < warning || /\d (?:errors?|failed)\b/.test(line)) ? "failure" : "warning";
}

/** Where the line first speaks of a failure, or -1. */
export function failureIndex(text: string): number {
  const word = text.search(FAILURE_WORD);
  return word < 0 ? text.search(FAILURE_SHAPE) : word;
}

export function isRoutine(kind: LineKind): boolean {
  return kind === "pass" || kind === "progress";
}

/** The line as a terminal would leave it, without colour codes or overwritten text. An overwritten failure stays. */
export function clean(raw: string): string {
  const text = withoutColour(raw).trimEnd();
  if (!text.includes("\r")) return text;
  const drafts = text.split("\r");
  return drafts.filter((draft, index) => index === drafts.length - 1 || classify(draft) === "failure").join(" … ");
}

const VARIABLE_WORD = /(?<![^\s",=])[^\s",=\d/_.]*(?:[\d/_]|\.\w)[^\s",=]*/g;

/** What stays the same among lines that one statement printed: numbers, paths and identifiers are blanked. */
export function shapeOf(text: string): string {
  return text.slice(0, 300).trimStart().replace(VARIABLE_WORD, "#").replace(/ {2,}/g, " ");
}

/** A warning without the place or time that it was raised at. */
export function warningOf(text: string): string {
  const message = text.slice(Math.max(0, text.search(/warn/i)));
  return message.length > 20 ? message : withoutTime(text);
}

export function withoutTime(text: string): string {
  return text.replace(/(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d[\d.,]*/, "");
}
