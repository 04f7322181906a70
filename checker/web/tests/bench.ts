// The size of the download, and the page's time on small pairs beside the command's. It prints a Markdown table, and
// fails if a limit is passed. An argument N takes every Nth pair. `TV` must name an optimised `tv`.

import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { brotliCompressSync, gzipSync } from "node:zlib";

import { bareChecker } from "./bare.js";
import { byCommand, cases, usedZ3 } from "./cases.js";
import { BUILT, start } from "./site.js";

const MOST_BYTES = 3_000_000;
const MOST_LINES = 60;
const MOST_RATIO = 3;
const ALWAYS_ALLOWED_MILLISECONDS = 50;
/** Each time is the least of this many. */
const RUNS = 3;

async function least(measure: () => Promise<number>): Promise<number> {
  const times = [];
  while (times.length < RUNS) times.push(await measure());
  return Math.min(...times);
}

function median(values: number[]): string {
  return (values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN).toFixed(1);
}

function download(compress: (bytes: Buffer) => Buffer): number {
  return readdirSync(BUILT).reduce((sum, name) => sum + compress(readFileSync(path.join(BUILT, name))).length, 0);
}

const bytes = download(gzipSync);
const every = Number(process.argv[2] ?? 1);
const small = cases().filter(({ texts }) => texts.join("").split("\n").length <= MOST_LINES);
const rows = [];

const site = await start();
try {
  const check = await bareChecker(site);
  for (const one of small.filter((_, index) => index % every === 0)) {
    if (usedZ3(await byCommand(one))) continue;
    const command = await least(async () => 1000 * (await byCommand(one)).reduce((sum, it) => sum + it.seconds, 0));
    // From the request to the worker until its last reply, with parsing and the report.
    const inPage = async () => (await check({ texts: one.texts, flags: one.flags })).milliseconds;
    const first = await inPage();
    rows.push({ name: one.name, command, first, browser: Math.min(first, await least(inPage)) });
  }
} finally {
  await site.close();
}

const long = rows.filter(({ browser }) => browser > ALWAYS_ALLOWED_MILLISECONDS);
const slow = long.filter(({ command, browser }) => browser > MOST_RATIO * command);
const ratios = long.map(({ command, browser }) => browser / command);
console.log(`| Measure | Figure |
|---|---|
| Download, with gzip and with Brotli | ${(bytes / 1e6).toFixed(2)} MB, ${(download(brotliCompressSync) / 1e6).toFixed(2)} MB |
| Small pairs within ${MOST_RATIO} times the command's time, or ${ALWAYS_ALLOWED_MILLISECONDS} ms | ${rows.length - slow.length} of ${rows.length} |
| Median time in the page, and in the command | ${median(rows.map((it) => it.browser))} ms, ${median(rows.map((it) => it.command))} ms |
| Page over command on the ${long.length} that take longer: median, and worst | ${median(ratios)}, ${Math.max(...ratios).toFixed(1)} |
| The first check after loading, while the browser compiles | ${rows[0]?.first.toFixed(0) ?? "-"} ms |`);
for (const { name, command, browser } of slow) {
  console.error(`${name}: ${browser.toFixed(1)} ms in the page, ${command.toFixed(1)} ms in the command`);
}
process.exitCode = bytes > MOST_BYTES || slow.length > 0 ? 1 : 0;
