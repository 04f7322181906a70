// Each pair of `examples/cases` gets the command's verdicts in the page. One that needs Z3 may be `unknown` instead.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { bareChecker } from "./bare.js";
import { byCommand, cases, usedZ3 } from "./cases.js";
import { start } from "./site.js";

const site = await start();
after(() => site.close());

test("the page and the command agree", async (context) => {
  const check = await bareChecker(site);
  const differences: string[] = [];
  const counts = { withoutZ3: 0, withZ3: 0, decidedAnyway: 0 };
  for (const one of cases()) {
    const functions = await byCommand(one);
    const needsZ3 = usedZ3(functions);
    const flags = [...one.flags, `--timeout=${needsZ3 ? "0.3" : "20"}`];
    const { findings } = await check({ texts: one.texts, flags });
    const expected = functions.map(({ verdict }) => verdict);
    const found = findings.map(({ verdict }) => verdict);
    const isSame = found.join() === expected.join();
    const isExcused =
      needsZ3 &&
      found.length === expected.length &&
      found.every((it, index) => [expected[index], "unknown"].includes(it));
    if (!isSame && !isExcused) differences.push(`${one.name}: ${found.join()} in place of ${expected.join()}`);
    counts[needsZ3 ? "withZ3" : "withoutZ3"] += 1;
    if (needsZ3 && isSame) counts.decidedAnyway += 1;
  }
  context.diagnostic(JSON.stringify(counts));
  assert.deepEqual([...differences, ...site.faults], []);
  assert.ok(counts.withoutZ3 > 10 * counts.withZ3);
});
