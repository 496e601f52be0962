import type { SyntaxNode } from "unbash";
import { names } from "./arguments";
import type { Command } from "./line";

const SUBSTITUTION = /\$\(|`|\$\{[\s|]/;

const TAKE_VARIABLE_NAMES = new Set(names("let declare typeset local export readonly read unset printf test [ [["));

/** Bash runs a substitution inside an array subscript even when it was quoted, as in `let 'a[$(date)]'`. */
export function hidesSubscript({ program, words, assignments }: Command): boolean {
  const evaluated = [...assignments, ...(TAKE_VARIABLE_NAMES.has(program) ? words : words.slice(0, 1))];
  return evaluated.some(({ text }) => {
    const subscript = text.search(/\w\[/);
    return subscript >= 0 && SUBSTITUTION.test(text.slice(subscript));
  });
}

/** Places where bash may run a substitution that the parser takes for quoted text. */
export function hidesSubstitution(node: SyntaxNode, source: string): boolean {
  switch (node.type) {
    case "Transform":
      // Expanding a variable as a prompt runs the substitutions in its value.
      return node.operand.value === "P";
    case "ArithmeticExpansion":
    case "ArithmeticCommand":
    case "ParameterExpansion":
      return quotesSubstitution(source.slice(node.pos + 1, node.end));
    case "ArithmeticFor":
      return quotesSubstitution(source.slice(node.pos, node.body.pos));
    case "Assignment":
      return quotesSubstitution(node.index?.text ?? "");
    default:
      return false;
  }
}

/** In arithmetic, in a subscript and within `${...}` in a heredoc, single quotes do not quote. */
function quotesSubstitution(text: string): boolean {
  const quote = text.indexOf("'");
  return quote >= 0 && SUBSTITUTION.test(text.slice(quote));
}
