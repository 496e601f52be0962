/** Leaves no half of an emoji, which a server and a browser would render differently. */
export function cutTo(length: number, text: string): string {
  return text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text;
}
