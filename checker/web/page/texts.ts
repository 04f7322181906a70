// The editors: one for a file with both sides, or one for each side. Those that are hidden keep their text.

import { byId } from "./dom.js";
import { Editor } from "./editor.js";
import { chiefOf, type Mark } from "./protocol.js";

export class Texts {
  private readonly one = byId("one-file", HTMLInputElement);
  private readonly two = byId("two-files", HTMLInputElement);
  private readonly pair: Editor;
  private readonly sides: Editor[];
  /** The texts have been put in, and not yet marked. */
  private areNew = false;

  constructor(onChange: () => void) {
    const editor = (id: string, label: string, hint: string) =>
      new Editor(byId(id, HTMLElement), label, hint, onChange);
    this.pair = editor("pair", "Source and target", "Define @src and @tgt, or paste a lit test.");
    this.sides = [
      editor("before", "Source", "The functions before the rewrite."),
      editor("after", "Target", "The functions after it, under the same names."),
    ];
    for (const choice of [this.one, this.two]) {
      choice.addEventListener("change", () => {
        this.refresh();
        onChange();
      });
    }
  }

  read(): string[] {
    return this.editors().map((editor) => editor.text);
  }

  write(texts: string[]): void {
    this.areNew = true;
    (texts.length === 1 ? this.one : this.two).checked = true;
    this.refresh();
    this.editors().forEach((editor, pane) => {
      editor.load(texts[pane] ?? "");
    });
  }

  /** Takes the marks of each pair. Where several have something to say of a line, the first does. */
  show(groups: Mark[][]): void {
    const owners = new Map<string, Mark[]>();
    const marks = groups.flatMap((group) =>
      group.filter(({ pane, line }) => {
        const key = `${pane}:${line}`;
        if (!owners.has(key)) owners.set(key, group);
        return owners.get(key) === group;
      }),
    );
    this.editors().forEach((editor, pane) => {
      const own = marks.filter((mark) => mark.pane === pane);
      const chief = chiefOf(own);
      editor.show(own);
      if (chief && this.areNew) editor.scrollTo(chief);
    });
    this.areNew &&= groups.length === 0;
  }

  reveal(mark: Mark): void {
    this.editors()[mark.pane]?.reveal(mark);
  }

  private editors(): Editor[] {
    return this.two.checked ? this.sides : [this.pair];
  }

  private refresh(): void {
    byId("pair", HTMLElement).hidden = this.two.checked;
    byId("before", HTMLElement).hidden = byId("after", HTMLElement).hidden = !this.two.checked;
  }
}
