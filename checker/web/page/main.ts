// The page: it checks the input after each change, and keeps the address bar in step.

import { Checker, type Outcome } from "./checker.js";
import { byId } from "./dom.js";
import { FIRST, offerExamples } from "./examples.js";
import { decode, LinkError } from "./link.js";
import { Options } from "./options.js";
import type { Request } from "./protocol.js";
import { Results } from "./results.js";
import { Sharing } from "./sharing.js";
import { rank } from "./summary.js";
import { Texts } from "./texts.js";

/** A check begins when typing has paused for this long. */
const PAUSE_MILLISECONDS = 300;

const run = byId("run", HTMLButtonElement);
const texts = new Texts(changed);
const options = new Options(changed);
const sharing = new Sharing(current);
const results = new Results({
  reveal(mark) {
    texts.reveal(mark);
  },
  assume(names) {
    const settings = options.read();
    options.write({ ...settings, flags: [...settings.flags, `--assume=${names.join(",")}`] });
    submit();
  },
});

let checker: Checker | undefined;
/** Why there will be no checker. */
let breakdown: string | undefined;
let pause: ReturnType<typeof setTimeout> | undefined;
/** The check that is running, or has run on the present input. */
let latest: Outcome | undefined;

function current(): Request {
  return { texts: texts.read(), ...options.read() };
}

/** Drops the check of input that is no longer there. */
function invalidate(): void {
  clearTimeout(pause);
  checker?.abandon();
  latest = undefined;
  sharing.offer(undefined);
  run.textContent = "Check";
}

function changed(): void {
  invalidate();
  document.body.classList.add("stale");
  results.expect();
  pause = setTimeout(submit, PAUSE_MILLISECONDS);
}

function submit(): void {
  sharing.record(current(), "replaceState");
  check();
}

function check(): void {
  invalidate();
  const request = current();
  if (breakdown !== undefined) {
    say("error", "error", breakdown);
  } else if (request.texts.some((text) => text.trim() === "")) {
    const wanted = request.texts.length === 1 ? "@src and @tgt" : "the IR before and after a rewrite";
    say("idle", "no input", `Type or paste ${wanted}, or choose an example.`);
  } else if (checker) {
    checker.check(request);
  } else {
    say("running", "loading", "Loading tv…");
  }
}

function say(state: string, word: string, message: string): void {
  document.body.classList.remove("stale");
  texts.show([]);
  results.say(state, word, message);
}

function show(outcome: Outcome): void {
  const { state, failure, findings } = outcome;
  const hasNews = state !== "running" || findings.length > 0;
  latest = outcome;
  run.textContent = state === "running" ? "Stop" : "Check";
  document.body.classList.toggle("stale", !hasNews);
  results.show(outcome);
  if (state === "running") return;
  texts.show(failure ? [failure.marks] : findings.toSorted((a, b) => rank(a) - rank(b)).map(({ marks }) => marks));
  sharing.offer(outcome);
}

function open(request: Request): void {
  texts.write(request.texts);
  options.write(request);
  check();
}

/** Opens what the address bar holds. */
async function navigate(): Promise<void> {
  const { hash } = location;
  const request = hash.length > 1 ? await decode(hash.slice(1)).catch((error: unknown) => error as LinkError) : FIRST;
  if (hash !== location.hash) return;
  if (request instanceof LinkError) {
    invalidate();
    say("error", "bad link", request.message);
  } else {
    open(request);
  }
}

async function load(): Promise<void> {
  try {
    const response = await fetch("tv.wasm");
    if (!response.ok) throw new Error(`status ${response.status}`);
    // Compiling as it streams in would ask a media type of the host.
    checker = new Checker(await WebAssembly.compile(await response.arrayBuffer()), show);
  } catch (error) {
    breakdown = `Cannot load tv.wasm (${String(error)}). The page must be served over HTTP, with the files beside it.`;
  }
  if (byId("status", HTMLElement).dataset.state === "running") check();
}

offerExamples(byId("examples", HTMLSelectElement), (request) => {
  sharing.record(current(), "replaceState");
  sharing.record(request, "pushState");
  open(request);
});
run.addEventListener("click", () => {
  if (latest?.state === "running") checker?.stop();
  else submit();
});
addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit();
  if (event.key === "Escape" && !event.defaultPrevented) checker?.stop();
});
addEventListener("hashchange", () => void navigate());
void navigate();
void load();
