// Flags as a shell would take them, and back.

import type { Request } from "./protocol.js";

/** Splits at spaces that stand outside quotes. */
export function split(line: string): string[] {
  const words = line.match(/(?:'[^']*'|"[^"]*"|\S)+/g) ?? [];
  return words.map((word) => word.replace(/'[^']*'|"[^"]*"/g, (quoted) => quoted.slice(1, -1)));
}

export function join(words: string[]): string {
  return words.map((word) => (/^[-\w=,.@/:+]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`)).join(" ");
}

/** The command that asks what the page does. */
export function command({ texts, flags, infer }: Request): string {
  const files = texts.length === 1 ? ["pair.ll"] : ["before.ll", "after.ll"];
  return join(["tv", ...(infer ? ["infer", infer] : []), ...files, ...flags]);
}
