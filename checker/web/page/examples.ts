// The menu of examples. The pairs from `examples/cases` are tests there, and lose the lines that say so.

import splitLoad from "../../../examples/cases/addrspace/split_load_above_store_wrong.ll";
import rightShift from "../../../examples/cases/basic/mul_to_shl.ll";
import wrongShift from "../../../examples/cases/basic/mul_to_shl_wrong.ll";
import coercion from "../../../examples/cases/coercion/byte_of_word_wrong.ll";
import barrierSource from "../../../examples/cases/lanes/barrier_wrong.src.ll";
import barrierTarget from "../../../examples/cases/lanes/barrier_wrong.tgt.ll";
import reusedMask from "../../../examples/cases/lanes/exec_reused_wrong.ll";
import stride from "../../../examples/cases/loops/stride_right.ll";
import machineSource from "../../../examples/cases/machine/folded_volatile_load_wrong.src.mir";
import machineTarget from "../../../examples/cases/machine/folded_volatile_load_wrong.tgt.mir";
import swappedStores from "../../../examples/cases/memory/swap_arguments.ll";
import tapir from "../../../examples/cases/sync/tapir_wrong.ll";
import publish from "../../../examples/cases/threads/publish_early.ll";
import doubleUndef from "../../../examples/cases/undef/double_undef.ll";
import volatileLoad from "../../../examples/cases/volatile/duplicated_load_wrong.ll";
import { element } from "./dom.js";
import type { Request } from "./protocol.js";

function example(...texts: string[]): Request {
  return { texts: texts.map((text) => text.replace(/^[;#] (?:expect|reason|flags):.*\n/gm, "")), flags: [] };
}

/** A pair whose sides return their `%r`. */
function fold(comment: string, parameters: string, src: string[], tgt: string[]): Request {
  const side = (name: string, lines: string[]) =>
    `define i8 @${name}(${parameters}) {\n${lines.map((line) => `  ${line}\n`).join("")}  ret i8 %r\n}\n`;
  return example(`; ${comment}\n\n${side("src", src)}\n${side("tgt", tgt)}`);
}

/** What the page opens with. */
export const FIRST = example(tapir);

const GROUPS: Record<string, Record<string, Request>> = {
  "Mistakes that compilers have made": {
    "A load ignores a sync (Tapir)": FIRST,
    "A convergent call is reused (GPU)": example(reusedMask),
    "A volatile load is repeated": example(volatileLoad),
    "A split load moves above a store": example(splitLoad),
    "A load is coerced with the wrong byte order": example(coercion),
  },
  Folds: {
    "A right fold": example(rightShift),
    "A flag that must go": example(wrongShift),
    "Two uses of undef": example(doubleUndef),
    "At which widths?": {
      ...fold(
        "Doubling is a shift, if there is a bit to shift to.",
        "i8 noundef %x",
        ["%r = add i8 %x, %x"],
        ["%r = shl i8 %x, 1"],
      ),
      flags: ["--widths=1-16,32,64"],
    },
    "With which flags?": {
      ...fold("The shift may keep more than it does.", "i8 %x", ["%r = mul nuw nsw i8 %x, 4"], ["%r = shl i8 %x, 2"]),
      infer: "flags",
    },
    "Under which condition?": {
      ...fold(
        "A remainder is a mask, for some divisors.",
        "i8 noundef %x, i8 noundef %y",
        ["%r = urem i8 %x, %y"],
        ["%m = add i8 %y, -1", "%r = and i8 %x, %m"],
      ),
      infer: "precondition",
    },
  },
  "Memory, loops, threads and lanes": {
    "Two stores are swapped": example(swappedStores),
    "A loop's product becomes a counter": example(stride),
    "A node is published too early": example(publish),
    "A load crosses a barrier (two files)": example(barrierSource, barrierTarget),
    "Machine IR (two files)": { ...example(machineSource, machineTarget), flags: ["--effects-only"] },
  },
};

export function offerExamples(menu: HTMLSelectElement, open: (request: Request) => void): void {
  for (const [label, examples] of Object.entries(GROUPS)) {
    const group = element("optgroup", "", ...Object.keys(examples).map((title) => new Option(title)));
    menu.append(Object.assign(group, { label }));
  }
  const all = new Map(Object.values(GROUPS).flatMap((examples) => Object.entries(examples)));
  menu.addEventListener("change", () => {
    const request = all.get(menu.value);
    if (request) open(request);
  });
  // Not at once, since the arrow keys go on from the chosen one.
  menu.addEventListener("blur", () => (menu.value = ""));
}
