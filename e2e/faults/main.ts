import { parseArgs } from "node:util";
import { runFaultTest } from "./scenario";

const option = (value) => ({ type: "string", default: value });
const { values } = parseArgs({ options: { seed: option("1"), runs: option("1000"), faults: option("100") } });
const began = Date.now();
const { violations, tally } = await runFaultTest({
  ...values,
  runs: Number(values.runs),
  faults: Number(values.faults),
});

console.table(tally);
for (const violation of violations) console.log(violation);
const seconds = Math.round((Date.now() - began) / 1000);
console.log(
  `Seed ${values.seed}: ${values.runs} runs, ${values.faults} faults, ${violations.length} violations, ${seconds} s.`,
);
process.exit(violations.length > 0 ? 1 : 0);
