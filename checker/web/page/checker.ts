// The page's watchdog. It gives a request to a worker, and replaces the worker if that overruns, crashes or is stopped.
// As in the command, such an end costs one pair: the next worker goes on with the others.

import type { Failure, Finding, Job, Reply, Request } from "./protocol.js";

/** WebAssembly never gives memory back, so a worker that holds more than this is not kept. */
const MOST_BYTES_KEPT = 256 << 20;
/** `setTimeout` takes no more. */
const LONGEST_WAIT = 2 ** 31 - 1;

/** What is known so far of one request. */
export interface Outcome {
  readonly request: Request;
  state: "running" | "done" | "stopped";
  failure?: Failure;
  titles: string[];
  warnings: string[];
  /** What the input holds that is not checked. */
  gaps: string[];
  /** Those of the first titles. */
  findings: Finding[];
  /** The width at hand, if there are several. */
  width: number | null;
  /** From the request to the last reply. */
  milliseconds: number;
}

export class Checker {
  private worker = this.spawn();
  private running: Outcome | undefined;
  private started = 0;
  private watchdog: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly module: WebAssembly.Module,
    private readonly onProgress: (outcome: Outcome) => void,
  ) {}

  /** Takes the place of any check that is running. */
  check(request: Request): void {
    this.abandon();
    this.started = performance.now();
    const empty = { titles: [], warnings: [], gaps: [], findings: [], width: null, milliseconds: 0 };
    this.running = { request, state: "running", ...empty };
    this.resume(this.running);
    this.onProgress(this.running);
  }

  /** Ends the check, and reports what it has found. */
  stop(): void {
    if (this.running) {
      this.replaceWorker();
      this.finish(this.running, "stopped");
    }
  }

  /** Ends the check with no further word. */
  abandon(): void {
    if (this.running) {
      this.replaceWorker();
      this.running = undefined;
    }
  }

  private spawn(): Worker {
    const worker = new Worker("worker.js");
    const listen = (handle: (outcome: Outcome) => void) => {
      if (worker === this.worker && this.running) handle(this.running);
    };
    worker.addEventListener("message", (event: MessageEvent<Reply>) => {
      listen((outcome) => {
        this.receive(outcome, event.data);
      });
    });
    worker.addEventListener("error", () => {
      listen((outcome) => {
        this.fail(outcome, "the browser could not run worker.js");
      });
    });
    return worker;
  }

  private replaceWorker(): void {
    clearTimeout(this.watchdog);
    this.worker.terminate();
    this.worker = this.spawn();
  }

  private resume({ request, findings }: Outcome): void {
    this.worker.postMessage({ module: this.module, request, from: findings.length } satisfies Job);
  }

  private receive(outcome: Outcome, reply: Reply): void {
    clearTimeout(this.watchdog);
    switch (reply.kind) {
      case "error":
        outcome.failure = reply;
        return;
      case "pairs":
        Object.assign(outcome, { titles: reply.titles, warnings: reply.warnings, gaps: reply.gaps });
        return;
      case "checking":
        outcome.width = reply.width;
        this.watchdog = setTimeout(
          () => {
            this.giveUp(outcome, "timeout", "timeout");
          },
          Math.min(reply.milliseconds, LONGEST_WAIT),
        );
        break;
      case "checked":
        outcome.findings.push(reply.finding);
        break;
      case "crashed":
        this.giveUp(outcome, reply.code, reply.reason);
        return;
      case "done":
        if (reply.bytes > MOST_BYTES_KEPT) this.replaceWorker();
        this.finish(outcome, "done");
        return;
    }
    this.onProgress(outcome);
  }

  /** Makes the pair at hand `unknown`, and goes on with the next. */
  private giveUp(outcome: Outcome, code: string, why: string): void {
    const title = outcome.titles[outcome.findings.length];
    if (title === undefined) {
      this.fail(outcome, why);
      return;
    }
    this.replaceWorker();
    const reason = outcome.width === null ? why : `${why} at i${outcome.width}`;
    const nothing = { assumes: null, wants: [], inputs: [], answer: [], warnings: [], html: null, marks: [] };
    outcome.findings.push({ title, verdict: "unknown", reason, code, ...nothing });
    this.resume(outcome);
    this.onProgress(outcome);
  }

  private fail(outcome: Outcome, message: string): void {
    this.replaceWorker();
    outcome.failure = { message, text: `error: ${message}`, marks: [] };
    this.finish(outcome, "done");
  }

  private finish(outcome: Outcome, state: Outcome["state"]): void {
    this.running = undefined;
    outcome.state = state;
    outcome.milliseconds = performance.now() - this.started;
    this.onProgress(outcome);
  }
}
