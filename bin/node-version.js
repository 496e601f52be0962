export function nodeProblem() {
  const [major, minor] = process.versions.node.split(".").map(Number);
  if (major > 20 || (major === 20 && minor >= 19)) return null;
  return `Holdpoint needs Node 20.19 or newer, and this is ${process.versions.node}: see https://nodejs.org.`;
}
