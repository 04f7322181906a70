// An outcome in few words: for the status line, and as Markdown for a review.

import type { Outcome } from "./checker.js";
import { type Finding, type Verdict, VERDICTS } from "./protocol.js";
import { command } from "./words.js";

/** A comment lists no more pairs. */
const MOST_QUOTED = 10;

export function rank({ verdict }: Finding): number {
  return VERDICTS.indexOf(verdict);
}

/** Like the command's exit status, it is never `proved` or `bounded` while something is left unchecked. */
export function overall({ failure, findings, titles, gaps, state }: Outcome): Verdict | "stopped" | "incomplete" {
  const worst = VERDICTS.find((verdict) => findings.some((finding) => finding.verdict === verdict));
  if (failure) return "error";
  if (worst === "refuted") return worst;
  if (state === "stopped") return "stopped";
  const isWhole = gaps.length === 0 && findings.length === titles.length;
  return worst === undefined || (!isWhole && (worst === "proved" || worst === "bounded")) ? "incomplete" : worst;
}

/** `3 proved, 1 refuted`. */
export function tally({ findings, titles }: Outcome): string {
  const counts = VERDICTS.map((verdict): [number, string] => [
    findings.filter((it) => it.verdict === verdict).length,
    verdict,
  ]);
  counts.push([titles.length - findings.length, "not checked"]);
  return counts
    .filter(([count]) => count > 0)
    .map((count) => count.join(" "))
    .join(", ");
}

/** All text from the input stands in a fence that it cannot close. */
export function markdown(outcome: Outcome, link: string): string {
  const { failure, findings, titles, gaps, warnings, request } = outcome;
  const worstFirst = findings.toSorted((a, b) => rank(a) - rank(b));
  const lines = [
    `$ ${command(request)}`,
    ...(failure ? [`error: ${failure.message}`] : worstFirst.slice(0, MOST_QUOTED).flatMap(quoted)),
    ...[...gaps, ...warnings].slice(0, MOST_QUOTED).map((warning) => `warning: ${warning}`),
    ...(titles.length > 1 ? [`${titles.length} pairs: ${tally(outcome)}`] : []),
  ].join("\n");
  const longest = (lines.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `[tv: **${overall(outcome)}**](${link.replaceAll("(", "%28").replaceAll(")", "%29")})\n\n${fence}\n${lines}\n${fence}\n`;
}

function quoted({ title, verdict, reason, wants, assumes, inputs, answer, warnings }: Finding): string[] {
  const needs = verdict === "refuted" && wants.length > 0 ? `needs ${wants.join(",")}` : "";
  const remarks = [reason, needs, assumes && `assuming ${assumes}`].filter(Boolean).join("; ");
  const head = `${title}: ${verdict}${remarks && ` (${remarks})`}`;
  return [head, ...inputs.map((input) => `  ${input}`), ...answer, ...warnings.map((warning) => `warning: ${warning}`)];
}
