#!/usr/bin/env python3
"""Shows how tv's time and memory grow with the size of a function that has one local change in its middle.

Exit status 1 if a pair is not proved, or if either grows more than 15 times in a tenfold step.
"""

from __future__ import annotations

import argparse
import os
import random
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import (
    Measurement,
    markdown_table,
    measure,
    mebibytes,
    tv_verdict,
    use_one_core,
)

OPERATIONS = ("add", "sub", "xor", "mul", "add nsw")
LARGEST_GROWTH = 15
# The same value in two ways. Showing that takes more than comparing the two texts.
BEFORE = ("%both = and i32 {x}, {y}", "%either = or i32 {x}, {y}", "{result} = add i32 %both, %either")
AFTER = ("{result} = add i32 {x}, {y}",)

Shape = Callable[[int, tuple[str, ...]], Iterator[str]]


def straight_line(size: int, change: tuple[str, ...]) -> Iterator[str]:
    """Each instruction uses the one before it and another recent value, so all of them reach the result."""
    choose = random.Random(1)
    recent = ["%a", "%b"]
    for index in range(size):
        name, operation, other = f"%v{index}", choose.choice(OPERATIONS), choose.choice(recent[:-1])
        if index == size // 2:
            yield from (line.format(result=name, x=recent[-1], y=other) for line in change)
        else:
            yield f"{name} = {operation} i32 {recent[-1]}, {other}"
        recent = [*recent[-7:], name]
    yield f"ret i32 {recent[-1]}"


def branching(size: int, change: tuple[str, ...]) -> Iterator[str]:
    """A chain of diamonds of seven instructions, each of which branches on the result of the last."""
    choose = random.Random(1)
    x, y = "%a", "%b"
    for index in range(size // 7):
        yield f"%c{index} = icmp ult i32 {x}, {choose.randrange(2**31)}"
        yield f"br i1 %c{index}, label %then{index}, label %else{index}\nthen{index}:"
        operation = choose.choice(OPERATIONS[:4])
        lines = change if index == size // 14 else (f"{{result}} = {operation} i32 {{x}}, {{y}}",)
        yield from (line.format(result=f"%t{index}", x=x, y=y) for line in lines)
        yield f"br label %join{index}\nelse{index}:"
        yield f"%e{index} = {choose.choice(OPERATIONS[:4])} i32 {x}, {choose.randrange(3, 1000)}"
        yield f"br label %join{index}\njoin{index}:"
        yield f"%v{index} = phi i32 [ %t{index}, %then{index} ], [ %e{index}, %else{index} ]"
        x, y = f"%v{index}", x
    yield f"ret i32 {x}"


def write_function(path: Path, lines: Iterator[str], parameters: str) -> None:
    with open(path, "w") as file:
        file.write(f"define i32 @f({parameters}) {{\n")
        file.writelines(f"  {line}\n" for line in lines)
        file.write("}\n")


def check(shape: Shape, size: int, args: argparse.Namespace) -> Measurement:
    """The fastest of the runs."""
    parameters = "i32 %a, i32 %b" if args.undef else "i32 noundef %a, i32 noundef %b"
    with tempfile.TemporaryDirectory() as folder:
        src, tgt = Path(folder, "src.ll"), Path(folder, "tgt.ll")
        write_function(src, shape(size, BEFORE), parameters)
        write_function(tgt, shape(size, AFTER), parameters)
        command = [args.tv, "--json", f"--timeout={args.timeout}", str(src), str(tgt)]
        return min((measure(command, 2 * args.timeout + 10) for _ in range(args.runs)), key=lambda run: run.cpu_seconds)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tv", default="target/release/tv")
    parser.add_argument("--steps", type=int, default=3, help="sizes, from 1,000 instructions up (default 3)")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--timeout", type=float, default=60, metavar="SECONDS")
    parser.add_argument("--undef", action="store_true", help="let the arguments be undef or poison")
    args = parser.parse_args()
    if not os.access(args.tv, os.X_OK):
        parser.error(f"cannot run {args.tv}")
    use_one_core()

    rows, scales = [], True
    for name, shape in (("straight-line", straight_line), ("branching", branching)):
        previous: Measurement | None = None
        for size in (1000 * 10**step for step in range(args.steps)):
            run = check(shape, size, args)
            verdict = tv_verdict(run.output)
            growth = [run.cpu_seconds / previous.cpu_seconds, run.peak_bytes / previous.peak_bytes] if previous else []
            time_growth, memory_growth = [f"{ratio:.1f}" for ratio in growth] or ["", ""]
            time, memory = f"{run.cpu_seconds:.3f} s", mebibytes(run.peak_bytes)
            rows.append([name, f"{size:,}", verdict, time, time_growth, memory, memory_growth])
            scales &= verdict == "proved" and all(ratio <= LARGEST_GROWTH for ratio in growth)
            previous = run
    print(markdown_table(["Shape", "Instructions", "Verdict", "CPU time", "Growth", "Peak memory", "Growth"], rows))
    return 0 if scales else 1


if __name__ == "__main__":
    sys.exit(main())
