// Each pair of `examples/cases` gets the command's verdicts in the page. One that needs Z3 may be `unknown` instead.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { byCommand, cases, linkTo, usesZ3 } from "./cases.js";
import { follow, settled, start } from "./site.js";

const site = await start();
after(() => site.close());

test("the page and the command agree", async (context) => {
  const page = await site.open();
  await page.goto(site.address);
  await settled(page);
  const differences: string[] = [];
  const counts = { withoutZ3: 0, withZ3: 0, decidedAnyway: 0 };
  for (const one of cases()) {
    const functions = await byCommand(one);
    const needsZ3 = usesZ3(functions);
    const flags = needsZ3 ? [...one.flags, "--timeout=0.5"] : one.flags;
    await follow(page, await linkTo(site.address, { ...one, flags }));
    const expected = functions.map(({ verdict }) => verdict).sort();
    const found = (await page.locator(".verdict").allTextContents()).sort();
    const isSame = found.join() === expected.join();
    const isExcused = needsZ3 && (await page.locator(".further").count()) > 0;
    if (!isSame && !isExcused) differences.push(`${one.name}: ${found.join()} in place of ${expected.join()}`);
    counts[needsZ3 ? "withZ3" : "withoutZ3"] += 1;
    if (needsZ3 && isSame) counts.decidedAnyway += 1;
  }
  context.diagnostic(JSON.stringify(counts));
  assert.deepEqual([...differences, ...site.faults], []);
  assert.ok(counts.withoutZ3 > 10 * counts.withZ3);
});
