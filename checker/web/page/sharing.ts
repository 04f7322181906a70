// The address bar, which follows the input, and the buttons that copy it.

import type { Outcome } from "./checker.js";
import { byId } from "./dom.js";
import { encode, LinkError } from "./link.js";
import type { Request } from "./protocol.js";
import { markdown } from "./summary.js";

const NOTICE_MILLISECONDS = 4000;

export class Sharing {
  private readonly copyMarkdown = byId("copy-markdown", HTMLButtonElement);
  private readonly notice = byId("notice", HTMLElement);
  private fading: ReturnType<typeof setTimeout> | undefined;
  private outcome: Outcome | undefined;
  /** Compressing is asynchronous, and the history must change in the order of the input. */
  private queue = Promise.resolve();

  constructor(current: () => Request) {
    byId("copy-link", HTMLButtonElement).addEventListener("click", () => {
      void this.copy("Link copied.", linkTo(current()));
    });
    this.copyMarkdown.addEventListener("click", () => {
      const { outcome } = this;
      if (outcome)
        void this.copy(
          "Markdown copied.",
          linkTo(outcome.request).then((link) => markdown(outcome, link)),
        );
    });
  }

  /** The finished check of the present input, or none. */
  offer(outcome: Outcome | undefined): void {
    this.outcome = outcome;
    this.copyMarkdown.disabled = outcome === undefined;
  }

  /** Puts a request into the address bar. After `pushState`, Back leads to the one before. */
  record(request: Request, how: "pushState" | "replaceState"): void {
    this.queue = this.queue.then(async () => {
      // An address that held older input would mislead.
      history[how](null, "", await linkTo(request).catch(base));
    });
  }

  private async copy(done: string, text: Promise<string>): Promise<void> {
    try {
      await navigator.clipboard.writeText(await text);
      this.tell(done);
    } catch (error) {
      if (error instanceof LinkError) this.tell(error.message);
      else offerByHand(await text);
    }
  }

  private tell(message: string): void {
    clearTimeout(this.fading);
    this.notice.textContent = message;
    this.fading = setTimeout(() => (this.notice.textContent = ""), NOTICE_MILLISECONDS);
  }
}

function base(): string {
  return location.href.replace(/#.*/, "");
}

async function linkTo(request: Request): Promise<string> {
  return `${base()}#${await encode(request)}`;
}

/** A page that is served without TLS has no clipboard. */
function offerByHand(text: string): void {
  const field = byId("by-hand-text", HTMLTextAreaElement);
  field.value = text;
  byId("by-hand", HTMLDialogElement).showModal();
  field.select();
}
