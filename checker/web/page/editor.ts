// One text in CodeMirror, with a check's marks in it: faults underlined, and words and values at the ends of their lines.

import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { type Diagnostic, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import { EditorState, StateEffect, StateField, type Text } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  keymap,
  lineNumbers,
  placeholder,
  WidgetType,
} from "@codemirror/view";

import { element } from "./dom.js";
import { llvm } from "./language.js";
import type { Mark } from "./protocol.js";

const SEVERITY = { fault: "error", cause: "info", warning: "warning" } as const;
/** The result beside the editor has the whole of a longer remark. */
const LONGEST_REMARK = 160;

class Remark extends WidgetType {
  constructor(private readonly mark: Mark) {
    super();
  }

  override eq({ mark }: Remark): boolean {
    return mark.role === this.mark.role && mark.text === this.mark.text;
  }

  toDOM(): HTMLElement {
    const { role, text } = this.mark;
    const shown = text.length > LONGEST_REMARK ? `${text.slice(0, LONGEST_REMARK)}…` : text;
    return element("span", `remark remark-${role}`, shown);
  }
}

const setDecorations = StateEffect.define<DecorationSet>();
const decorations = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (old, change) => change.effects.find((effect) => effect.is(setDecorations))?.value ?? old.map(change.changes),
  provide: (field) => EditorView.decorations.from(field),
});

export class Editor {
  private readonly view: EditorView;

  constructor(parent: HTMLElement, label: string, hint: string, onEdit: () => void) {
    const extensions = [
      llvm,
      lineNumbers(),
      history(),
      bracketMatching(),
      highlightSelectionMatches({ highlightWordAroundCursor: true, wholeWords: true }),
      placeholder(hint),
      decorations,
      // Tab is left to move the focus, and Ctrl-Enter to the page.
      keymap.of([
        ...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"),
        ...historyKeymap,
        ...searchKeymap,
        ...lintKeymap,
      ]),
      EditorState.tabSize.of(2),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": label }),
      EditorView.updateListener.of((update) => {
        if (update.docChanged && !update.transactions.some((change) => change.isUserEvent("load"))) onEdit();
      }),
    ];
    this.view = new EditorView({ parent, extensions });
  }

  get text(): string {
    return this.view.state.doc.toString();
  }

  /** Replaces the text, in one step that can be undone. */
  load(text: string): void {
    this.show([]);
    this.view.dispatch({
      changes: { from: 0, to: this.view.state.doc.length, insert: text },
      selection: { anchor: 0 },
      scrollIntoView: true,
      userEvent: "load",
      annotations: isolateHistory.of("full"),
    });
  }

  show(all: Mark[]): void {
    const { state } = this.view;
    const marks = all.filter((mark) => mark.line <= state.doc.lines);
    const diagnostics = marks.flatMap((mark): Diagnostic[] =>
      mark.role === "value" ? [] : [{ ...range(state.doc, mark), severity: SEVERITY[mark.role], message: mark.text }],
    );
    const ranges = marks.flatMap((mark) => {
      const { from, to } = state.doc.line(mark.line);
      const isValue = mark.role === "value";
      const remark = Decoration.widget({ widget: new Remark(mark), side: isValue ? 1 : 2 }).range(to);
      const shade = Decoration.line({ class: `line-${mark.role}` }).range(from);
      return isValue ? [remark] : mark.text ? [shade, remark] : [shade];
    });
    this.view.dispatch(setDiagnostics(state, diagnostics), {
      effects: setDecorations.of(Decoration.set(ranges, true)),
    });
  }

  scrollTo(mark: Mark): void {
    const { from } = range(this.view.state.doc, mark);
    // CodeMirror's own way would also scroll the page.
    this.view.requestMeasure({
      read: (view) => [view.lineBlockAt(from).bottom, view.scrollDOM.clientHeight] as const,
      write([bottom, height], view) {
        if (bottom > 0.9 * height) view.scrollDOM.scrollTop = bottom - 0.7 * height;
      },
    });
  }

  /** Puts the cursor at a mark. */
  reveal(mark: Mark): void {
    const { from } = range(this.view.state.doc, mark);
    this.view.dispatch({ selection: { anchor: from }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
    this.view.focus();
  }
}

function range(text: Text, mark: Mark): { from: number; to: number } {
  const line = text.line(Math.min(mark.line, text.lines));
  const [start, end] = mark.columns ?? [line.length - line.text.trimStart().length, line.length];
  return { from: Math.min(line.from + start, line.to), to: Math.min(line.from + end, line.to) };
}
