// The status line, and a card for each pair, the worst first.

import type { Outcome } from "./checker.js";
import { byId, element } from "./dom.js";
import { chiefOf, type Failure, type Finding, type Mark } from "./protocol.js";
import { overall, rank, tally } from "./summary.js";
import { command } from "./words.js";

const MEANINGS: Partial<Record<Finding["verdict"], string>> = {
  proved: "The target refines the source for every input.",
  bounded: "There is no counterexample within these bounds:",
};
/** The reasons for `unknown` that Z3 or more room may take away. */
const LIMITS = ["timeout", "out-of-memory", "fault", "unconfirmed"];
const FURTHER = "This page has no Z3. The tv command has, and can go further.";

export interface Actions {
  reveal(mark: Mark): void;
  assume(names: string[]): void;
}

export class Results {
  private readonly status = byId("status", HTMLElement);
  private readonly command = byId("command", HTMLElement);
  private readonly notes = byId("notes", HTMLElement);
  private readonly cards = byId("cards", HTMLElement);
  private shown: Outcome | undefined;
  private placed: { rank: number; card: HTMLElement }[] = [];

  constructor(private readonly actions: Actions) {}

  /** Shows words in place of any result. */
  say(state: string, word: string, message: string): void {
    this.clear(undefined);
    this.command.textContent = "";
    this.notes.replaceChildren(element("p", `message ${state}`, message));
    this.setStatus(state, word, "");
  }

  /** Says that a check is to come. What is shown stays until then, so that the page does not flicker. */
  expect(detail = ""): void {
    this.setStatus("running", "checking", detail);
  }

  show(outcome: Outcome): void {
    const { state, findings, titles, failure, gaps, warnings, width } = outcome;
    if (state === "running") {
      const place = titles.length > 1 ? `${Math.min(findings.length + 1, titles.length)} of ${titles.length}` : "";
      this.expect([place, width === null ? "" : `i${width}`].filter(Boolean).join(", "));
      if (findings.length === 0) return;
    } else {
      const counts = titles.length > 1 ? `${tally(outcome)} in ` : "";
      const word = overall(outcome);
      this.setStatus(word, word, failure ? "" : counts + duration(outcome.milliseconds));
    }
    if (this.shown !== outcome) this.clear(outcome);
    this.command.textContent = command(outcome.request);
    this.notes.replaceChildren(
      ...(failure ? [this.failure(failure)] : []),
      ...(state === "stopped" ? [element("p", "message", "Stopped. Press Check to start again.")] : []),
      ...[...gaps, ...warnings].map(warning),
    );
    for (const finding of findings.slice(this.placed.length)) {
      const index = this.placed.findLastIndex((other) => other.rank <= rank(finding)) + 1;
      const isFirstRefuted = index === 0 && finding.verdict === "refuted";
      const card = this.card(finding, titles.length === 1 || isFirstRefuted || finding.answer.length > 0);
      this.cards.insertBefore(card, this.placed[index]?.card ?? null);
      this.placed.splice(index, 0, { rank: rank(finding), card });
    }
  }

  private clear(outcome: Outcome | undefined): void {
    this.shown = outcome;
    this.placed = [];
    this.cards.replaceChildren();
  }

  private setStatus(state: string, word: string, detail: string): void {
    this.status.dataset.state = state;
    this.status.replaceChildren(element("b", `badge ${state}`, word), " ", element("span", "detail", detail));
  }

  private failure({ text, marks }: Failure): HTMLElement {
    return element("div", "card failure", element("pre", "ir", text), ...this.pointer(marks));
  }

  private card(finding: Finding, isOpen: boolean): HTMLElement {
    const { title, verdict, reason, code, assumes, wants, answer, warnings, html, marks } = finding;
    const head = [element("span", "title ir", title), element("b", `verdict ${verdict}`, verdict)];
    const card = element("details", "card", element("summary", "", ...head, element("span", "gist", reason)));
    card.open = isOpen;
    if (answer.length > 0) card.append(element("pre", "answer ir", answer.join("\n")));
    if (html === null) {
      const meaning = [MEANINGS[verdict], reason].filter(Boolean).join(" ");
      card.append(element("p", "reason", meaning));
    }
    if (assumes !== null) card.append(element("p", "note", `Assuming ${assumes}.`));
    if (code !== null && LIMITS.includes(code)) card.append(element("p", "note further", FURTHER));
    card.append(...warnings.map(warning));

    const buttons = this.pointer(marks);
    if (wants.length > 0) {
      buttons.push(
        button(`Assume ${wants.join(", ")}`, () => {
          this.actions.assume(wants);
        }),
      );
    }
    const actions = buttons.length > 0 ? [element("p", "actions", ...buttons)] : [];
    card.append(...(html === null ? actions : [counterexample(html, actions)]));
    return card;
  }

  /** A button that leads to the chief of the marks, if there is one. */
  private pointer(marks: Mark[]): HTMLElement[] {
    const mark = chiefOf(marks);
    return mark
      ? [
          button(`Go to line ${mark.line}`, () => {
            this.actions.reveal(mark);
          }),
        ]
      : [];
  }
}

function counterexample(html: string, afterCause: HTMLElement[]): HTMLElement {
  const holder = element("div", "counterexample");
  // eslint-disable-next-line no-restricted-properties -- `tv` has escaped all that came from the input.
  holder.innerHTML = html;
  holder.querySelector(".cause")?.after(...afterCause);
  return holder;
}

function warning(message: string): HTMLElement {
  return element("p", "warning", `Warning: ${message}`);
}

function button(label: string, onClick: () => void): HTMLElement {
  const made = element("button", "", label);
  made.addEventListener("click", onClick);
  return made;
}

function duration(milliseconds: number): string {
  return milliseconds < 1000 ? `${Math.ceil(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
}
