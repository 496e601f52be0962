export const TOUR_FILE = "first-file.html";
/** What the command prints once the file is there. */
export const WROTE = `Wrote ${TOUR_FILE}`;

const LONGEST_HEADLINE = 80;

/** A POSIX command that writes a small page. The quoted here-document expands nothing, so the headline stays text. */
export function posterCommand(headline: string): string {
  return `cat > ${TOUR_FILE} <<'PAGE' && echo '${WROTE}'
<!doctype html><meta charset="utf-8"><title>Made with Holdpoint</title>
<body style="margin:0;min-height:100vh;display:grid;place-items:center;
  background:linear-gradient(150deg,#0b2f2a,#14665a);color:#fff;font-family:system-ui">
<main style="margin:2rem;padding:.5rem 1.75rem;border-left:6px solid #f0bd62">
  <h1 style="margin:0;font:2.6rem/1.15 Georgia,serif;overflow-wrap:anywhere">${asHtmlLine(headline)}</h1>
  <p style="margin:1rem 0 0;color:#bfe5dc">Asked by the agent. Approved by you.</p>
</main>
PAGE`;
}

/** On one line, it can never be taken for the end of the here-document. */
function asHtmlLine(text: string): string {
  const characters = [...text.replace(/[\s\p{Cc}]+/gu, " ").trim()];
  const line = characters.slice(0, LONGEST_HEADLINE).join("") + (characters.length > LONGEST_HEADLINE ? "…" : "");
  return line.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
