import { parse, serialize, type DefaultTreeAdapterTypes as Tree, defaultTreeAdapter as tree } from "parse5";
import { extensionOf } from "@/lib/protocol/files";
import { decodeAs, decodeText, ENCODINGS, encodingOf, isPlainUtf8 } from "./decode";
import { referencedPath } from "./references";

/** What a report may load. Anything else in a workspace, such as a key or a `.env`, is no business of a page's. */
const TYPES = new Map(
  Object.entries({
    "text/css": "css",
    "text/javascript": "js mjs",
    "application/json": "json geojson topojson",
    "text/plain": "csv tsv txt",
    "image/svg+xml": "svg",
    // Browsers tell these kinds apart by their content.
    "image/png": "png jpg jpeg gif webp avif bmp ico",
    "font/woff2": "woff woff2 ttf otf",
    "video/mp4": "mp4 webm mp3 wav ogg",
  }).flatMap(([type, extensions]) => extensions.split(" ").map((extension) => [extension, type] as const)),
);

const SOURCES = new Map(
  Object.entries({
    link: "href",
    script: "src",
    img: "src",
    image: "href",
    source: "src",
    audio: "src",
    video: "src poster",
  }),
);
const IN_CSS = /(?<=(?:@import|url\() ?")[^"\n]+|(?<=(?:@import|url\() ?')[^'\n]+|(?<=url\( ?)[^"'\s)]+/gi;
const IN_MODULE = /(?<=\b(?:from|import) ?\(?["'])\.{1,2}\/[^"'\n]+/g;
const IN_SRCSET = /(?<=^|\s|\d[wx],)(?![\d.]+[wx]\b)[^\s,]+/g;
/** Takes the place of a file that is missing, so that the browser does not ask the app for it. */
export const NOTHING = "data:,";

/** Puts the files that an HTML page refers to inside it, so that it can be shown where nothing may be fetched. */
export class Report {
  /** The paths that were asked for and not found. */
  readonly missing: Set<string>;
  readonly #files = new Map<string, Promise<Uint8Array | null>>();
  readonly #modules = new Map<string, string>();

  constructor(
    private readonly path: string,
    private readonly load: (path: string) => Promise<Uint8Array | null>,
    private readonly outer?: Report,
  ) {
    this.missing = outer?.missing ?? new Set();
  }

  async page(bytes: Uint8Array): Promise<string> {
    const document = parse(await decodePage(bytes));
    const elements = elementsOf(document);
    await Promise.all(elements.map((element) => this.#fill(element)));
    const head = elements.find(({ tagName }) => tagName === "head");
    if (head && this.#modules.size > 0) {
      const map = tree.createElement("script", head.namespaceURI, [{ name: "type", value: "importmap" }]);
      tree.insertText(map, JSON.stringify({ imports: Object.fromEntries(this.#modules) }));
      head.childNodes.unshift(map);
    }
    return serialize(document);
  }

  /** A `data:` address for what the file `from` refers to. An address outside stays, for the browser to block. */
  async address(reference: string, from = this.path, trail: string[] = []): Promise<string> {
    const path = referencedPath(reference, from);
    if (path === null) return reference;
    const type = TYPES.get(extensionOf(path));
    const bytes = type && !trail.includes(path) ? await this.#read(path) : null;
    if (!type) this.missing.add(path);
    if (!type || !bytes) return NOTHING;
    if (!/^(text|application)/.test(type)) return dataAddress(type, bytes);
    let text = (await decodeText(bytes)) ?? "";
    if (type === "text/css") text = await this.#css(text, path, [...trail, path]);
    if (type === "text/javascript") text = await this.#script(text, path);
    return dataAddress(`${type};charset=utf-8`, new TextEncoder().encode(text));
  }

  async #read(path: string): Promise<Uint8Array | null> {
    if (!this.#files.has(path)) this.#files.set(path, this.load(path));
    const bytes = await this.#files.get(path);
    if (!bytes) this.missing.add(path);
    return bytes ?? null;
  }

  async #fill({ tagName, attrs, childNodes }: Tree.Element): Promise<void> {
    const attribute = (name: string): string => attrs.find((each) => each.name === name)?.value ?? "";
    if (tagName === "link" && !/stylesheet/i.test(attribute("rel"))) {
      // Hints such as `preconnect` reach the network past any content policy.
      attrs.length = 0;
    }
    for (const each of attrs) {
      if (tagName === "iframe" && each.name === "src") Object.assign(each, await this.#innerPage(each.value));
      if (SOURCES.get(tagName)?.split(" ").includes(each.name)) each.value = await this.address(each.value);
      if (each.name === "style") each.value = await this.#css(each.value, this.path);
      if (each.name === "srcset") each.value = await replace(each.value, IN_SRCSET, (found) => this.address(found));
    }
    const [text] = childNodes;
    if (!text || !tree.isTextNode(text)) return;
    if (tagName === "style") text.value = await this.#css(text.value, this.path);
    if (tagName === "script" && attribute("type") === "module") text.value = await this.#script(text.value, this.path);
  }

  /** Chart libraries save a page for each chart, which a report then frames. */
  async #innerPage(reference: string): Promise<{ name: string; value: string } | null> {
    const path = referencedPath(reference, this.path);
    if (this.outer || !path || !/\.html?$/i.test(path)) return null;
    const bytes = await this.#read(path);
    return { name: "srcdoc", value: bytes ? await new Report(path, this.load, this).page(bytes) : "" };
  }

  #css(text: string, from: string, trail: string[] = []): Promise<string> {
    return replace(text, IN_CSS, (found) => this.address(found, from, trail));
  }

  /** Modules may import each other in a circle, so they go by names that the page's import map gives. */
  #script(text: string, from: string): Promise<string> {
    return replace(text, IN_MODULE, async (found) => {
      const name = `attached/${encodeURIComponent(referencedPath(found, from) ?? "").replaceAll("'", "%27")}`;
      if (this.#modules.has(name)) return name;
      this.#modules.set(name, NOTHING);
      this.#modules.set(name, await this.address(found, from));
      return name;
    });
  }
}

/** The files that a page's own markup loads. */
export async function filesOfPage(path: string, bytes: Uint8Array): Promise<string[]> {
  const report = new Report(path, async () => null);
  await report.page(bytes);
  return [...report.missing].sort();
}

/** UTF-8 is plain to see. For anything else, the page's own word is better than a guess. */
async function decodePage(bytes: Uint8Array): Promise<string> {
  const head = new TextDecoder().decode(bytes.subarray(0, 1024));
  const declared = /<meta[^>]+charset=["']?(?!utf)([\w-]+)/i.exec(head)?.[1]?.toLowerCase();
  const encoding = ENCODINGS.find((name) => name === declared && !isPlainUtf8(bytes)) ?? (await encodingOf(bytes));
  return decodeAs(encoding, bytes) ?? new TextDecoder().decode(bytes);
}

function elementsOf(parent: Tree.ParentNode): Tree.Element[] {
  return parent.childNodes.filter((node) => tree.isElementNode(node)).flatMap((each) => [each, ...elementsOf(each)]);
}

async function replace(text: string, pattern: RegExp, by: (found: string) => Promise<string>): Promise<string> {
  const replacements = (await Promise.all((text.match(pattern) ?? []).map(by))).values();
  return text.replace(pattern, () => replacements.next().value ?? "");
}

function dataAddress(type: string, bytes: Uint8Array): string {
  let binary = "";
  for (let at = 0; at < bytes.length; at += 8192) binary += String.fromCharCode(...bytes.subarray(at, at + 8192));
  return `data:${type};base64,${btoa(binary)}`;
}
