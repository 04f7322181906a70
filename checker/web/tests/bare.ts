// The page's checker and worker with no page around them, for running many pairs.

import { fileURLToPath } from "node:url";

import { build } from "esbuild";

import type { Checker, Outcome } from "../page/checker.js";
import type { Request } from "../page/protocol.js";
import type { Site } from "./site.js";

/** Gives a function that checks a request in the browser. */
export async function bareChecker(site: Site): Promise<(request: Request) => Promise<Outcome>> {
  const entry = fileURLToPath(new URL("../page/checker.ts", import.meta.url));
  const { outputFiles } = await build({ entryPoints: [entry], bundle: true, write: false, globalName: "bundled" });
  const page = await site.open();
  await page.goto(`${site.address}icon.svg`);
  const exported = await page.evaluateHandle<{ Checker: typeof Checker }>(`${outputFiles[0]?.text ?? ""}; bundled`);
  const session = await exported.evaluateHandle(async ({ Checker }) => {
    const module = await WebAssembly.compile(await (await fetch("tv.wasm")).arrayBuffer());
    const waiting: ((outcome: Outcome) => void)[] = [];
    const checker = new Checker(module, (outcome) => {
      if (outcome.state !== "running") waiting.pop()?.(outcome);
    });
    return { checker, waiting };
  });
  return (request) =>
    session.evaluate(
      ({ checker, waiting }, request) =>
        new Promise<Outcome>((resolve) => {
          waiting.push(resolve);
          checker.check(request);
        }),
      request,
    );
}
