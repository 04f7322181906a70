// What passes between the page and its worker. `checker/src/page` has the same types.

/** All that a link holds. */
export interface Request {
  /** One file, or the source and the target. */
  texts: string[];
  /** The command's flags, a word each. */
  flags: string[];
  infer?: "flags" | "precondition";
}

export interface Mark {
  role: "fault" | "cause" | "warning" | "value";
  /** Which of the request's texts. */
  pane: number;
  /** Counted from 1. */
  line: number;
  /** Null for the whole line. */
  columns: [number, number] | null;
  text: string;
}

/** The mark that a reader should see first. */
export function chiefOf(marks: Mark[]): Mark | undefined {
  return marks.find(({ role }) => role === "fault") ?? marks.find(({ role }) => role !== "value");
}

/** Worst first. `error` means that the question does not apply to the pair. */
export const VERDICTS = ["refuted", "error", "unsupported", "unknown", "bounded", "proved"] as const;
export type Verdict = (typeof VERDICTS)[number];

export interface Finding {
  title: string;
  verdict: Verdict;
  reason: string;
  /** The `reason_code` of `--json`. */
  code: string | null;
  assumes: string | null;
  /** Assumptions under which the pair would be right. */
  wants: string[];
  inputs: string[];
  /** What was found about widths, flags or a precondition. */
  answer: string[];
  warnings: string[];
  /** The counterexample, as `--html` writes it. No other field is markup. */
  html: string | null;
  marks: Mark[];
}

export interface Failure {
  message: string;
  /** The diagnostic as the command prints it. */
  text: string;
  marks: Mark[];
}

export interface Job {
  module: WebAssembly.Module;
  request: Request;
  /** The first pair to check. */
  from: number;
}

export type Reply =
  | ({ kind: "error" } & Failure)
  | { kind: "pairs"; titles: string[]; warnings: string[]; gaps: string[] }
  | { kind: "checking"; index: number; width: number | null; milliseconds: number }
  | { kind: "checked"; index: number; finding: Finding }
  // The last two come from the worker itself.
  | { kind: "done"; bytes: number }
  | { kind: "crashed"; code: string; reason: string };
