import type { Node } from "jsonc-parser";
import { maskSecrets } from "@/lib/base/mask";
import { quoted } from "@/lib/policy/reasons";
import { problemOf } from "@/lib/policy/validate";
import { overlap } from "@/lib/policy/wildcard";
import type { LeftOut, LineProblem } from "@/lib/protocol/rule-files";
import { type RuleAction, ruleActionSchema, ruleDraftSchema } from "@/lib/protocol/rules";
import { type Equivalent, equivalentOf, type NoEquivalent } from "./permission";

export interface Permission {
  line: number;
  action: RuleAction;
  permission: string;
}

/** A permission that has an equivalent, as the fields of a rule. */
interface Translated {
  line: number;
  fields: Record<string, unknown>;
  remark?: string;
}

const MAX_SHOWN = 300;

const OTHER_SETTINGS = new Map([
  ["defaultMode", "Each session has its own mode here."],
  ["additionalDirectories", "An admin adds workspaces here."],
  ["hooks", "Holdpoint runs no hooks, so what they blocked needs a rule."],
  ["sandbox", "An admin sets up the sandbox here, and network rules name its hosts."],
]);

const BY_WORD = "Here * stands within one word, so this may match less than it did. Try it in the tester.";

function propertiesOf(node: Node | undefined): { key: string; value: Node }[] {
  return (node?.type === "object" ? (node.children ?? []) : []).flatMap(({ children: [key, value] = [] }) =>
    key && value ? { key: key.value, value } : [],
  );
}

/** The lists of a settings.json, or of its `permissions` alone, and what else it sets. Null for any other JSON. */
export function permissionsIn(
  root: Node,
  lineAt: (offset: number) => number,
): (Permission | LeftOut | LineProblem)[] | null {
  const top = propertiesOf(root);
  const has = (names: RegExp): boolean => top.some(({ key }) => names.test(key));
  if (!has(/^(permissions|allow|ask|deny)$/) || has(/^(rules|action)$/i)) return null;
  const settings = top.flatMap((setting) => (setting.key === "permissions" ? propertiesOf(setting.value) : setting));
  return settings.flatMap(({ key, value }): (Permission | LeftOut | LineProblem)[] => {
    const line = lineAt(value.offset);
    const action = ruleActionSchema.safeParse(key).data;
    if (!action) {
      const reason = OTHER_SETTINGS.get(key) ?? "This setting is not a rule.";
      return key === "$schema" ? [] : [{ line, action: null, text: key.slice(0, MAX_SHOWN), reason }];
    }
    if (value.type !== "array") return [{ line, message: `${key}: must be a list, such as ["Bash(npm test)"]` }];
    return (value.children ?? []).map(({ type, offset, value: text }) =>
      type === "string"
        ? { line: lineAt(offset), action, permission: text }
        : { line: lineAt(offset), message: `${key}: must hold only text, such as "Bash(npm test)"` },
    );
  });
}

export function translate(permissions: Permission[]): (Translated | LeftOut)[] {
  const all = permissions.map((one) => ({ ...one, found: soundEquivalentOf(one) }));
  // An allow is only as narrow as the denies that cut into it.
  const weakened = all.filter(({ action, found }) => action !== "allow" && ("reason" in found || found.remark));
  return all.map(({ line, action, permission, found }) => {
    const leaveOut = (reason: string): LeftOut => ({
      line,
      action,
      text: maskSecrets(permission).slice(0, MAX_SHOWN),
      reason,
    });
    if ("reason" in found) return leaveOut(found.reason);
    const limit = action === "allow" && weakened.find((other) => meet(found, other.found));
    if (limit)
      return leaveOut(
        `It was limited by ${quoted(maskSecrets(limit.permission))} on line ${limit.line}, which does not carry over whole. Rewrite that first.`,
      );
    const { remark, ...fields } = found;
    return { line, fields: { action, ...fields }, remark };
  });
}

function soundEquivalentOf({ action, permission }: Permission): Equivalent | NoEquivalent {
  const found = equivalentOf(permission, action === "allow");
  if ("reason" in found) return found;
  const draft = ruleDraftSchema.safeParse({ action, ...found }).data;
  const problem = draft ? problemOf(draft) : "is too long";
  if (problem) return { ...found, reason: `As a rule here it would be refused (${problem}).` };
  const joinsWords = action !== "allow" && found.tool === "shell" && /\*\S|\S\*\s/.test(found.pattern);
  return joinsWords ? { ...found, remark: BY_WORD } : found;
}

/** Whether some call could fit both. */
function meet(allowed: Equivalent, { tool, pattern }: Partial<Equivalent>): boolean {
  if (!tool || !pattern) return false;
  if (allowed.tool === "webfetch" && tool === "network") return true;
  const piecesOf = (text: string): string[] => text.replace(/ \*$/, "*").split("*");
  return overlap(piecesOf(allowed.tool), piecesOf(tool)) && overlap(piecesOf(allowed.pattern), piecesOf(pattern));
}
