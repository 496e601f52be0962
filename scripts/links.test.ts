import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const docs = readdirSync("docs", { recursive: true }).filter((path) => path.endsWith(".md"));
const pages = ["README.md", "CONTRIBUTING.md", ...docs.map((path) => `docs/${path}`)];
const proseOf = (page) => readFileSync(page, "utf8").replace(/```.*?```/gs, "");

const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

const links = pages.flatMap((page) =>
  [
    ...proseOf(page)
      .replace(/`[^`\n]*`/g, "code")
      .matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g),
  ].map(([, path, anchor]) => ({
    page,
    target: path ? join(dirname(page), path) : page,
    anchor,
  })),
);

test("every link in the docs leads somewhere", () => {
  const leads = ({ target, anchor }) => existsSync(target) && (!anchor || anchorsOf(target).includes(anchor));
  expect(links.filter((link) => !leads(link))).toEqual([]);
});

test("every page is linked from the README", () => {
  const listed = links.filter(({ page }) => page === "README.md").map(({ target }) => target);
  expect(pages.slice(1).filter((page) => !listed.includes(page))).toEqual([]);
});
