#!/usr/bin/env python3
"""Shows how the cost of tv, tv batch and tv opt grows with the number of small functions in a module.

Exit status 1 if a function is not proved, or if ten times the functions take more than 12 times the CPU time.
"""

from __future__ import annotations

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

from measure import Measurement, markdown_table, measure, mebibytes, use_one_core

LARGEST_GROWTH = 12
COMMANDS = {
    "tv": ["m.src.ll", "m.tgt.ll"],
    "tv batch": ["batch", "m.src.ll"],
    "tv opt": ["opt", "m.src.ll", "--passes=instcombine", "--no-cache"],
}


def module(count: int, doubled: str) -> str:
    """No two functions are alike, so no verdict serves twice."""
    function = "define i32 @f{0}(i32 %x) {{\n  %a = {1}\n  %b = xor i32 %a, {0}\n  ret i32 %b\n}}\n"
    return "".join(function.format(index, doubled) for index in range(1, count + 1))


def proved(run: Measurement) -> int:
    documents = [json.loads(line) for line in run.output.splitlines() if line.startswith("{")]
    return sum(function["verdict"] == "proved" for document in documents for function in document["functions"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tv", default="target/release/tv")
    parser.add_argument("--functions", type=int, default=1000, help="in the smaller module (default 1,000)")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    if not os.access(args.tv, os.X_OK):
        parser.error(f"cannot run {args.tv}")
    tv = os.path.abspath(args.tv)
    use_one_core()

    rows, scales = [], True
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name, arguments in COMMANDS.items():
            previous: Measurement | None = None
            for count in (args.functions, 10 * args.functions):
                Path("m.src.ll").write_text(module(count, "mul i32 %x, 2"))
                Path("m.tgt.ll").write_text(module(count, "shl i32 %x, 1"))
                runs = (measure([tv, *arguments, "--json"], 600) for _ in range(args.runs))
                run = min(runs, key=lambda run: run.cpu_seconds)
                growth = run.cpu_seconds / previous.cpu_seconds if previous else 0
                time, ratio = f"{run.cpu_seconds:.2f} s", f"{growth:.1f}" if previous else ""
                rows.append([f"`{name}`", f"{count:,}", f"{proved(run):,}", time, ratio, mebibytes(run.peak_bytes)])
                scales &= proved(run) == count and growth <= LARGEST_GROWTH
                previous = run
    print(markdown_table(["Command", "Functions", "Proved", "CPU time", "Growth", "Peak memory"], rows))
    return 0 if scales else 1


if __name__ == "__main__":
    sys.exit(main())
