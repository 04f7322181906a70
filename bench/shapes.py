#!/usr/bin/env python3
"""Shows how tv's time and memory grow with modules of many shapes, with one change and with changes everywhere.

The change is from `mul x, 2` to `shl x, 1`. Exit status 1 if a pair is not proved, or if either figure grows more than
15 times in a tenfold step.
"""

from __future__ import annotations

import argparse
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from measure import (
    Measurement,
    markdown_table,
    measure,
    mebibytes,
    tv_verdict,
    use_one_core,
)

LARGEST_GROWTH = 15
HEADER = "define i32 @f(ptr noundef %p, ptr noundef %q, i32 noundef %x, i32 noundef %n) {\nentry:"

# The opcode and the constant with which the doubling of this number is written.
Doubling = Callable[[int], tuple[str, int]]
Shape = Callable[[int, Doubling], Iterator[str]]


def double(how: Doubling, index: int, result: str, value: str) -> str:
    opcode, constant = how(index)
    return f"{result} = {opcode} i32 {value}, {constant}"


def array(index: int) -> str:
    return f"[16 x i32] [{', '.join(f'i32 {index * 7 + member}' for member in range(16))}]"


def functions(size: int, how: Doubling) -> Iterator[str]:
    for i in range(size):
        yield f"define i32 @f{i}(i32 %x) {{\n{double(how, i, '%a', '%x')}\n%b = xor i32 %a, {i + 1}\nret i32 %b\n}}"


def functions_with_globals(size: int, how: Doubling) -> Iterator[str]:
    yield from (f"@g{i} = constant {array(i)}" for i in range(size))
    for i in range(size):
        yield f"define i32 @f{i}(i32 %x) {{\n{double(how, i, '%a', '%x')}"
        yield f"%l = load i32, ptr @g{i}\n%b = xor i32 %a, %l\nret i32 %b\n}}"


def call_chain(size: int, how: Doubling) -> Iterator[str]:
    yield "define i32 @f0(i32 %x) {\nret i32 %x\n}"
    for i in range(size):
        yield f"define i32 @f{i + 1}(i32 %x) {{\n{double(how, i, '%a', '%x')}"
        yield f"%b = call i32 @f{i}(i32 %a)\nret i32 %b\n}}"


def blocks(size: int, how: Doubling) -> Iterator[str]:
    yield f"{HEADER}\nbr label %b0\nb0:\n%v0 = add i32 %x, 0"
    for i in range(size):
        yield f"%c{i} = icmp slt i32 %n, {i}\nbr i1 %c{i}, label %t{i}, label %b{i + 1}\nt{i}:"
        yield f"{double(how, i, f'%m{i}', f'%v{i}')}\n%k{i} = xor i32 %m{i}, {i}\nbr label %b{i + 1}"
        yield f"b{i + 1}:\n%v{i + 1} = phi i32 [%k{i}, %t{i}], [%v{i}, %b{i}]"
    yield f"ret i32 %v{size}\n}}"


def switch(size: int, how: Doubling) -> Iterator[str]:
    yield f"{HEADER}\nswitch i32 %n, label %e [{' '.join(f'i32 {i * 3}, label %c{i}' for i in range(size))}]"
    for i in range(size):
        yield f"c{i}:\n%k{i} = xor i32 %x, {i}\n{double(how, i, f'%m{i}', f'%k{i}')}\nbr label %e"
    yield f"e:\n%r = phi i32 [0, %entry], {', '.join(f'[%m{i}, %c{i}]' for i in range(size))}\nret i32 %r\n}}"


def allocas(size: int, how: Doubling, escape: bool = False) -> Iterator[str]:
    yield f"declare void @use(ptr)\n{HEADER}"
    yield from (f"%a{i} = alloca i32" for i in range(size))
    yield "%v0 = add i32 %x, 0"
    for i in range(size):
        yield f"store i32 %v{i}, ptr %a{i}" + (f"\ncall void @use(ptr %a{i})" if escape else "")
        yield f"%l{i} = load i32, ptr %a{i}\n{double(how, i, f'%m{i}', f'%l{i}')}\n%v{i + 1} = xor i32 %m{i}, %n"
    yield f"ret i32 %v{size}\n}}"


def accesses(size: int, how: Doubling, kind: str = "", ordering: str = "") -> Iterator[str]:
    yield HEADER
    for i in range(size):
        yield from (f"%{base}{i} = getelementptr inbounds i32, ptr %{base}, i64 {i}" for base in "pq")
        yield f"%l{i} = load {kind} i32, ptr %p{i} {ordering}, align 4\n{double(how, i, f'%m{i}', f'%l{i}')}"
        yield f"store {kind} i32 %m{i}, ptr %q{i} {ordering}, align 4"
    yield "ret i32 0\n}"


def calls(size: int, how: Doubling) -> Iterator[str]:
    yield f"declare i32 @g(i32, ptr)\n{HEADER}\n%v0 = add i32 %x, 0"
    for i in range(size):
        yield f"{double(how, i, f'%m{i}', f'%v{i}')}\nstore i32 %m{i}, ptr %q"
        yield f"%v{i + 1} = call i32 @g(i32 %m{i}, ptr %p)"
    yield f"ret i32 %v{size}\n}}"


def global_variables(size: int, how: Doubling) -> Iterator[str]:
    yield from (f"@g{i} = global {array(i)}" for i in range(size))
    yield HEADER
    for i in range(size):
        yield f"%l{i} = load i32, ptr @g{i}\n{double(how, i, f'%m{i}', f'%l{i}')}\nstore i32 %m{i}, ptr @g{i}"
    yield "ret i32 0\n}"


def table(size: int, how: Doubling) -> Iterator[str]:
    yield f"@t = constant [{size} x i32] [{', '.join(f'i32 {i * 2654435761 % 2**31}' for i in range(size))}]"
    yield f"{HEADER}\n%g = getelementptr inbounds i32, ptr @t, i32 %x\n%l = load i32, ptr %g"
    yield f"{double(how, size // 2, '%m', '%l')}\nret i32 %m\n}}"


def nest(size: int, how: Doubling) -> Iterator[str]:
    yield f"{HEADER}\nbr label %h0"
    for i in range(size):
        yield f"h{i}:\n%i{i} = phi i32 [0, %{f'h{i - 1}' if i else 'entry'}], [%j{i}, %l{i}]\nbr label %h{i + 1}"
    yield f"h{size}:\n%l = load i32, ptr %p\n{double(how, size // 2, '%m', '%l')}"
    yield f"store i32 %m, ptr %q\nbr label %l{size - 1}"
    for i in reversed(range(size)):
        yield f"l{i}:\n%j{i} = add nsw i32 %i{i}, 1\n%c{i} = icmp slt i32 %j{i}, %n"
        yield f"br i1 %c{i}, label %h{i}, label %{f'l{i - 1}' if i else 'e'}"
    yield "e:\nret i32 0\n}"


def loops(size: int, how: Doubling) -> Iterator[str]:
    yield f"{HEADER}\nbr label %h0"
    for i in range(size):
        yield f"h{i}:\n%i{i} = phi i32 [0, %{f'h{i - 1}' if i else 'entry'}], [%j{i}, %h{i}]"
        yield f"%g{i} = getelementptr inbounds i32, ptr %p, i32 %i{i}\n%l{i} = load i32, ptr %g{i}"
        yield f"{double(how, i, f'%m{i}', f'%l{i}')}\nstore i32 %m{i}, ptr %g{i}\n%j{i} = add nsw i32 %i{i}, 1"
        yield f"%c{i} = icmp slt i32 %j{i}, %n\nbr i1 %c{i}, label %h{i}, label %h{i + 1}"
    yield f"h{size}:\nret i32 0\n}}"


def vector(size: int, how: Doubling) -> Iterator[str]:
    (opcode, constant), lanes = how(size // 2), f"<{size} x i32>"
    yield f"{HEADER}\n%l = load {lanes}, ptr %p, align 4\n%m = {opcode} {lanes} %l, splat (i32 {constant})"
    yield f"store {lanes} %m, ptr %q, align 4\nret i32 0\n}}"


SHAPES: dict[str, Shape] = {
    "functions": functions,
    "functions-with-globals": functions_with_globals,
    "call-chain": call_chain,
    "blocks": blocks,
    "switch": switch,
    "allocas": allocas,
    "escaped": partial(allocas, escape=True),
    "memory": accesses,
    "volatile": partial(accesses, kind="volatile"),
    "atomics": partial(accesses, kind="atomic", ordering="seq_cst"),
    "calls": calls,
    "globals": global_variables,
    "table": table,
    "nest": nest,
    "loops": loops,
    "vector": vector,
}


def check(shape: Shape, size: int, everywhere: bool, args: argparse.Namespace) -> Measurement:
    """The fastest of the runs."""
    sides: dict[str, Doubling] = {
        "src.ll": lambda _: ("mul", 2),
        "tgt.ll": lambda index: ("shl", 1) if everywhere or index == size // 2 else ("mul", 2),
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, how in sides.items():
            with open(Path(folder, name), "w") as file:
                file.writelines(f"{line}\n" for line in shape(size, how))
        command = [args.tv, "--json", f"--timeout={args.timeout}", *(str(Path(folder, name)) for name in sides)]
        return min((measure(command, 2 * args.timeout + 10) for _ in range(args.runs)), key=lambda run: run.cpu_seconds)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=f"among {', '.join(SHAPES)} (default: all)")
    parser.add_argument("--tv", default="target/release/tv")
    parser.add_argument("--largest", type=int, default=10_000, help="the largest size; `nest` has a hundredth of it")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--timeout", type=float, default=60, metavar="SECONDS")
    args = parser.parse_args()
    if not os.access(args.tv, os.X_OK):
        parser.error(f"cannot run {args.tv}")
    if unknown := set(args.shapes) - set(SHAPES):
        parser.error(f"no such shape: {', '.join(sorted(unknown))}")
    use_one_core()

    rows, scales = [], True
    for name in args.shapes or SHAPES:
        largest = args.largest // 100 if name == "nest" else args.largest
        for everywhere in (False, True):
            runs = [check(SHAPES[name], max(1, largest // step), everywhere, args) for step in (100, 10, 1)]
            steps = list(zip(runs, runs[1:]))
            time = max(large.cpu_seconds / small.cpu_seconds for small, large in steps)
            memory = max(large.peak_bytes / small.peak_bytes for small, large in steps)
            verdict = next((word for run in runs if (word := tv_verdict(run.output)) != "proved"), "proved")
            figures = [f"{runs[-1].cpu_seconds:.2f} s", f"{time:.1f}", mebibytes(runs[-1].peak_bytes), f"{memory:.1f}"]
            rows.append([name, "everywhere" if everywhere else "one", verdict, *figures])
            scales &= verdict == "proved" and max(time, memory) <= LARGEST_GROWTH
    titles = ["Shape", "Changes", "Verdict", "CPU time", "Worst growth", "Peak memory", "Worst growth"]
    print(markdown_table(titles, rows))
    return 0 if scales else 1


if __name__ == "__main__":
    sys.exit(main())
