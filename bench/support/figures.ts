/** Milliseconds, on the one clock that the driver and the scripted model share. */
export const now = () => performance.now();

export function percentile(values, share) {
  const sorted = Float64Array.from(values).sort();
  return sorted[Math.min(sorted.length - 1, Math.floor(sorted.length * share))];
}

export const median = (values) => percentile(values, 0.5);

/** Three significant digits: the machines are noisier than that. */
export const rounded = (value) => (Number.isFinite(value) ? Number(value.toPrecision(3)).toLocaleString("en") : "");

export async function timed(work) {
  const began = now();
  await work();
  return now() - began;
}

/** Calls `work(index)` `count` times, `width` at once. */
export async function inParallel(count, width, work) {
  const results = [];
  let next = 0;
  const lane = async () => {
    while (next < count) results.push(await work(next++));
  };
  await Promise.all(Array.from({ length: width }, lane));
  return results;
}

export function printTable(title, header, rows) {
  const lines = [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`);
  console.log(`\n## ${title}\n\n${lines.join("\n")}\n`);
}
