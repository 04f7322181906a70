// The question and the flags, between their controls and a request.
// A control stands for the flag in its `data-flag`. A flag with no control goes into a text field, and `tv` judges them all.

import { byId } from "./dom.js";
import type { Request } from "./protocol.js";
import { join, split } from "./words.js";

type Settings = Omit<Request, "texts">;

export class Options {
  private readonly question = byId("question", HTMLSelectElement);
  private readonly widths = byId("widths", HTMLInputElement);
  private readonly more = byId("more", HTMLInputElement);
  private readonly controls = [...document.querySelectorAll<HTMLInputElement>("input[data-flag]")];

  constructor(onChange: () => void) {
    for (const control of [this.question, this.widths, this.more, ...this.controls]) {
      control.addEventListener("input", () => {
        this.refresh();
        onChange();
      });
    }
  }

  read(): Settings {
    const question = this.question.value;
    const flags = this.controls.flatMap((control) => {
      if (control.type === "checkbox") return control.checked ? [flagOf(control)] : [];
      return control.value.trim() ? [`${flagOf(control)}=${control.value.trim()}`] : [];
    });
    flags.push(...split(this.more.value));
    if (question === "widths") flags.push(`--widths=${this.widths.value.trim() || this.widths.placeholder}`);
    return question === "flags" || question === "precondition" ? { flags, infer: question } : { flags };
  }

  write({ flags, infer }: Settings): void {
    const rest = [...flags];
    const take = (test: (word: string) => boolean) => {
      const index = rest.findIndex(test);
      return index < 0 ? undefined : rest.splice(index, 1)[0];
    };
    const valueOf = (flag: string) => take((word) => word.startsWith(`${flag}=`))?.slice(flag.length + 1) ?? "";
    for (const control of this.controls) {
      if (control.type === "checkbox") control.checked = take((word) => word === flagOf(control)) !== undefined;
      else control.value = valueOf(flagOf(control));
    }
    this.widths.value = infer ? "" : valueOf("--widths");
    this.question.value = infer ?? (this.widths.value ? "widths" : "verdict");
    this.more.value = join(rest);
    this.refresh();
  }

  private refresh(): void {
    this.widths.hidden = this.question.value !== "widths";
  }
}

function flagOf(control: HTMLInputElement): string {
  return `--${control.dataset.flag ?? ""}`;
}
