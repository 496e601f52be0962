import { createCssVariablesTheme, createHighlighterCore, type LanguageInput } from "shiki/core";
import { createJavaScriptRegexEngine } from "shiki/engine/javascript";

export interface ColouredRange {
  start: number;
  end: number;
  colour: string | undefined;
}

const GRAMMARS = new Map<string, LanguageInput>([
  ["bash", () => import("shiki/langs/bash.mjs")],
  ["c", () => import("shiki/langs/c.mjs")],
  ["css", () => import("shiki/langs/css.mjs")],
  ["diff", () => import("shiki/langs/diff.mjs")],
  ["docker", () => import("shiki/langs/docker.mjs")],
  ["go", () => import("shiki/langs/go.mjs")],
  ["java", () => import("shiki/langs/java.mjs")],
  ["json", () => import("shiki/langs/json.mjs")],
  ["markdown", () => import("shiki/langs/markdown.mjs")],
  ["python", () => import("shiki/langs/python.mjs")],
  ["rust", () => import("shiki/langs/rust.mjs")],
  ["sql", () => import("shiki/langs/sql.mjs")],
  ["toml", () => import("shiki/langs/toml.mjs")],
  ["tsx", () => import("shiki/langs/tsx.mjs")],
  ["xml", () => import("shiki/langs/xml.mjs")],
  ["yaml", () => import("shiki/langs/yaml.mjs")],
]);

/** Other names and file extensions that each grammar serves well enough. */
const ALIASES = {
  bash: ["sh", "shell", "zsh", "console", "shellscript"],
  c: ["h", "cpp", "cc", "hpp", "c++"],
  diff: ["patch"],
  docker: ["dockerfile"],
  json: ["jsonc", "jsonl"],
  markdown: ["md"],
  python: ["py"],
  rust: ["rs"],
  tsx: ["ts", "typescript", "js", "jsx", "mjs", "cjs", "javascript"],
  xml: ["html", "htm", "svg"],
  yaml: ["yml"],
};

// The JavaScript engine, because the content policy forbids compiling WebAssembly.
const highlighter = createHighlighterCore({
  themes: [createCssVariablesTheme({ name: "page" })],
  engine: createJavaScriptRegexEngine({ forgiving: true }),
});

/** Empty for a language that is not bundled. */
export async function colourRanges(code: string, language: string): Promise<ColouredRange[]> {
  const name = language.toLowerCase();
  const lang = Object.entries(ALIASES).find(([, aliases]) => aliases.includes(name))?.[0] ?? name;
  const grammar = GRAMMARS.get(lang);
  if (!grammar) return [];
  const shiki = await highlighter;
  if (!shiki.getLoadedLanguages().includes(lang)) await shiki.loadLanguage(grammar);
  return shiki
    .codeToTokensBase(code, { lang, theme: "page", tokenizeMaxLineLength: 2000, tokenizeTimeLimit: 3000 })
    .flat()
    .map(({ offset, content, color }) => ({ start: offset, end: offset + content.length, colour: color }));
}
