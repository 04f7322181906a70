// Highlighting for LLVM IR and Machine IR. It goes by the shapes of words, so a new instruction needs no change here.

import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";

const NAME = /^(?:"[^"]*"?|[-\w$.]+)/;
const TYPE = /^(?:[isp]\d+|ptr|void|half|bfloat|float|double|fp128|x86_fp80|ppc_fp128|label|token|metadata)$/;
const CONSTANT = /^(?:true|false|null|none|undef|poison|zeroinitializer|splat)$/;
const NUMBER = /^(?:[us]?0x[KLMHR]?[\da-fA-F]+|[-+]?\d+(?:\.\d*(?:e[-+]?\d+)?)?)/;

const language = StreamLanguage.define<{ expectsOpcode: boolean }>({
  name: "llvm",
  startState: () => ({ expectsOpcode: true }),
  languageData: { commentTokens: { line: ";" } },
  token(stream, state) {
    if (stream.sol()) state.expectsOpcode = true;
    if (stream.eatSpace()) return null;
    if (stream.match(/^(?:;|#(?!\w)).*/)) return "comment";
    if (stream.column() === stream.indentation() && stream.match(/^(?:"[^"]*"|[-\w$.]+):/)) return "labelName";
    if (stream.match(/^c?"[^"]*"?/)) return "string";
    if (stream.match(NUMBER)) return "number";
    const sigil = stream.eat(/[%$@!#]/);
    if (sigil) {
      stream.match(NAME);
      return sigil === "@" ? "macroName" : "!#".includes(sigil) ? "meta" : "variableName";
    }
    if (!stream.match(/^[\w.]+/)) {
      if (stream.next() === "=") state.expectsOpcode = true;
      return null;
    }
    const word = stream.current();
    if (TYPE.test(word)) return "typeName";
    if (CONSTANT.test(word)) return "number";
    const isOpcode = state.expectsOpcode;
    state.expectsOpcode = isOpcode && word.endsWith("tail");
    return isOpcode ? "keyword" : "modifier";
  },
});

const style = HighlightStyle.define([
  { tag: tags.comment, class: "ir-comment" },
  { tag: tags.keyword, class: "ir-opcode" },
  { tag: tags.modifier, class: "ir-modifier" },
  { tag: tags.typeName, class: "ir-type" },
  { tag: [tags.number, tags.string], class: "ir-constant" },
  { tag: [tags.macroName, tags.labelName], class: "ir-name" },
  { tag: tags.meta, class: "ir-metadata" },
]);

export const llvm = [language, syntaxHighlighting(style)];
