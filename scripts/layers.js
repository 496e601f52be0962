// Checks that every import of the source points down the list below, and that no files import each other in a circle.
import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { fail, ROOT } from "./run.js";

/** A folder imports only from the rows below its own. */
const LAYERS = [
  ["app", "lib/cli"],
  ["lib/worker"],
  ["lib/agent"],
  ["lib/services"],
  ["lib/tools"],
  ["lib/gate", "lib/forks"],
  ["lib/runs", "lib/schedules"],
  ["lib/devices"],
  ["lib/accounts", "lib/rules", "lib/providers", "lib/workspaces", "lib/mcp", "lib/undo", "lib/skills", "lib/memory"],
  ["lib/connections"],
  ["lib/changes"],
  ["lib/storage", "lib/settings"],
  ["lib/audit", "lib/webhooks", "lib/events"],
  ["lib/deliveries"],
  ["db"],
  ["lib/files"],
  ["lib/model", "lib/sandbox"],
  ["lib/policy", "lib/compress", "lib/transcript"],
  ["lib/text", "lib/base"],
  ["lib/protocol"],
];

/** Stricter than the order: pages reach data only through the services, which check who asks. */
const ONLY = {
  app: ["lib/services", "lib/transcript", "lib/text", "lib/protocol"],
  db: ["lib/base", "lib/protocol"],
};

const IMPORT = /(?:from |import\(|import )"((?:@|\.\.?)\/[^"]+)"/g;
const ONLY_FOR_TESTS = /\.test\.tsx?$|\/testing\//;

const folderOf = (path) => path.split("/", path.startsWith("lib/") ? 2 : 1).join("/");
const rowOf = (folder) => LAYERS.findIndex((row) => row.includes(folder));

/** Each source file, without its extension, and what it imports as written. */
function readImports() {
  const paths = ["app", "db", "lib"]
    .flatMap((top) => readdirSync(join(ROOT, top), { recursive: true }).map((path) => `${top}/${path}`))
    .filter((path) => /\.tsx?$/.test(path) && !ONLY_FOR_TESTS.test(path));
  const importsOf = (path) => [...readFileSync(join(ROOT, path), "utf8").matchAll(IMPORT)].map(([, name]) => name);
  return new Map(paths.map((path) => [path.replace(/\.tsx?$/, ""), importsOf(path)]));
}

function targetOf(file, name) {
  return name.startsWith("@/") ? name.slice(2) : posix.join(posix.dirname(file), name);
}

function problemWith(file, name) {
  const [from, to] = [folderOf(file), folderOf(targetOf(file, name))];
  if (name.startsWith("../")) return "write it as an @/ path";
  if (from === to || to === "package.json") return null;
  if (ONLY[from] && !ONLY[from].includes(to)) return `${from} may import only ${ONLY[from].join(", ")}`;
  return rowOf(to) > rowOf(from) ? null : `${to} is not below ${from}`;
}

function findCircles(imports) {
  const circles = [];
  const seen = new Set();
  const visit = (file, trail) => {
    if (trail.includes(file)) circles.push([...trail.slice(trail.indexOf(file)), file].join(" > "));
    if (seen.has(file)) return;
    seen.add(file);
    for (const name of imports.get(file) ?? []) visit(targetOf(file, name), [...trail, file]);
  };
  for (const file of imports.keys()) visit(file, []);
  return circles;
}

const imports = readImports();
const unlisted = [...new Set([...imports.keys()].map(folderOf))].filter((folder) => rowOf(folder) < 0);
const problems = [
  ...unlisted.map((folder) => `${folder} has no place in the list.`),
  ...[...imports].flatMap(([file, names]) =>
    names.flatMap((name) => {
      const problem = problemWith(file, name);
      return problem ? `${file} imports ${name}: ${problem}.` : [];
    }),
  ),
  ...findCircles(imports).map((circle) => `A circle: ${circle}`),
];
if (problems.length > 0) fail(`${problems.join("\n")}\nThe layers are listed in scripts/layers.js.`);
