// The pairs of `examples/cases`, and what the command says of them.

import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";

import { ROOT, tv } from "./site.js";

export interface Case {
  name: string;
  files: string[];
  texts: string[];
  flags: string[];
}

export interface Checked {
  verdict: string;
  seconds: number;
  stages: { stage: string }[];
}

export function cases(): Case[] {
  const folder = path.join(ROOT, "examples/cases");
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((it) =>
    /(?<!\.tgt)\.(ll|mir)$/.test(it),
  );
  return names.sort().map((name) => {
    const files = [...new Set([name, name.replace(".src.", ".tgt.")])].map((file) => path.join(folder, file));
    const texts = files.map((file) => readFileSync(file, "utf8"));
    const flags = /^[;#] flags: (.*)/m.exec(texts[0] ?? "")?.[1]?.split(" ") ?? [];
    // A busy machine must not change a verdict.
    return { name, files, texts, flags: flags.includes("--timeout") ? flags : [...flags, "--timeout=60"] };
  });
}

export async function byCommand({ files, flags }: Case): Promise<Checked[]> {
  return (JSON.parse(await tv([...files, ...flags, "--json"])) as { functions: Checked[] }).functions;
}

export function usedZ3(functions: Checked[]): boolean {
  return functions.some(({ stages }) => stages.some(({ stage }) => stage === "solver: z3"));
}
