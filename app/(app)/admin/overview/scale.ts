/** The top of an axis: at least `largest`, and twice a round whole number, so that its middle line is round too. */
export function axisTop(largest: number): number {
  const half = Math.max(largest / 2, 1);
  const power = 10 ** Math.floor(Math.log10(half));
  const steps = [1, 1.5, 2, 2.5, 3, 4, 5, 6, 8].map((step) => step * power);
  return 2 * (steps.find((step) => step >= half && Number.isInteger(step)) ?? 10 * power);
}

const TIME_UNITS = [86_400_000, 3_600_000, 60_000];

/** The same for milliseconds, round in the unit that they will be shown in. */
export function durationAxisTop(largest: number): number {
  const unit = TIME_UNITS.find((size) => largest > 2 * size) ?? 1000;
  const top = axisTop(largest / unit) * unit;
  // 100 seconds would be shown as "1 min", and 80 minutes as an awkward "1 h 20 min".
  const next = TIME_UNITS.findLast((size) => size > unit) ?? Number.POSITIVE_INFINITY;
  return top > next ? 2 * next : top;
}
